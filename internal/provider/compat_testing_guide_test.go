//go:build compat

package provider_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

// azurerm is always mocked, so nothing signs in. Each failure is one that the guide explains.
func TestCompatTheTestingGuidesRecipePasses(t *testing.T) {
	t.Parallel()
	example := func(name string) string {
		return string(made(os.ReadFile(filepath.Join(testenv.Repository(), "examples", "testing", name))))
	}
	const suiteFile = "main.tftest.hcl"
	suite := example(suiteFile)
	project := newRealProviders(t).project(t, map[string]string{"main.tf": example("main.tf"), suiteFile: suite})
	testenv.Contains(t, project.Run("test"), "1 passed, 0 failed")

	project.Write(suiteFile, regexp.MustCompile(`(?m)^ +id +=.*$`).ReplaceAllString(suite, ""))
	testenv.Contains(t, project.Fail("test"), "azure_workspace_resource_id is not valid")

	// The real gate, skipped, gives the host that it was given.
	project.Env = append(project.Env, "READINESS_SKIP=all")
	unmocked := regexp.MustCompile(`(?s)mock_provider "readiness" \{.*?\n\}`).ReplaceAllString(suite, "")
	project.Write(suiteFile, edited(t, unmocked, "https://gate.", "https://mock."))
	testenv.Contains(t, project.Run("test"), "1 passed, 0 failed")
}
