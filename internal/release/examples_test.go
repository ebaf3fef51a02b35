package release_test

import (
	"path/filepath"
	"testing"

	"terraform-provider-readiness/internal/scan"
	"terraform-provider-readiness/internal/testenv"
)

func TestExamplesPassOurOwnLint(t *testing.T) {
	modules, problems, err := scan.Load([]string{filepath.Join(testenv.Repository(), "examples")})
	testenv.NoError(t, err)
	testenv.AtLeast(t, len(modules), 1)
	for _, problem := range append(problems, scan.Lint(modules)...) {
		t.Errorf("%s:%d: %s", problem.File, problem.Line, problem.Message)
	}
}
