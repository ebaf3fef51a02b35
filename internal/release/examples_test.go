package release_test

import (
	"path/filepath"
	"testing"

	"terraform-provider-readiness/internal/scan/lint"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/testenv"
)

func TestExamplesPassOurOwnLint(t *testing.T) {
	modules, problems, err := module.Load([]string{filepath.Join(testenv.Repository(), "examples")})
	testenv.NoError(t, err)
	testenv.AtLeast(t, len(modules), 1)
	for _, problem := range append(problems, lint.Check(modules)...) {
		t.Errorf("%s:%d: %s", problem.File, problem.Line, problem.Message)
	}
}
