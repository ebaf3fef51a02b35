//go:build compat

package release_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

// copyOfTheCheckout has every file that Git does not ignore.
func copyOfTheCheckout(t *testing.T) string {
	dir := t.TempDir()
	listed := run(t, testenv.Repository(), nil, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(strings.TrimSuffix(listed, "\x00"), "\x00") {
		from, to := filepath.Join(testenv.Repository(), name), filepath.Join(dir, name)
		info, err := os.Stat(from)
		if os.IsNotExist(err) {
			continue // It is deleted, and that is not committed yet.
		}
		testenv.NoError(t, err)
		content, err := os.ReadFile(from)
		testenv.NoError(t, err)
		testenv.NoError(t, os.MkdirAll(filepath.Dir(to), 0o750))
		testenv.NoError(t, os.WriteFile(to, content, info.Mode()))
	}
	return dir
}

func TestRenameRefusesABadOwnerAndChangesNothing(t *testing.T) {
	t.Parallel()
	dir, untouched := copyOfTheCheckout(t), copyOfTheCheckout(t)
	const advice = "letters, digits and single hyphens"
	for owner, complaint := range map[string]string{
		"": advice, "a/b": advice, "a b": advice, "a\nb": advice, "-a": advice, "a--b": advice, "a_b": advice,
		strings.Repeat("a", 40): advice,
		"cmd":                   "already means something else",
	} {
		output, err := command(t, dir, nil, "make", "rename", "OWNER="+owner)
		if err == nil {
			t.Fatalf("%q was accepted:\n%s", owner, output)
		}
		testenv.Contains(t, output, complaint)
	}
	run(t, "", nil, "diff", "-r", untouched, dir)
}

func TestARenamedCopyBuildsAndInstalls(t *testing.T) {
	t.Parallel()
	const owner = "Example-Owner"
	source := strings.ToLower(owner) + "/readiness"
	dir, twice := copyOfTheCheckout(t), copyOfTheCheckout(t)
	run(t, dir, nil, "make", "rename", "OWNER="+owner)
	run(t, twice, nil, "make", "rename", "OWNER=another")
	run(t, twice, nil, "make", "rename", "OWNER="+owner)
	run(t, "", nil, "diff", "-r", dir, twice)

	testenv.Equal(t, run(t, dir, nil, "go", "list", "-m"), "github.com/"+owner+"/terraform-provider-readiness\n")
	run(t, dir, nil, "go", "list", "-deps", "-test", "-tags=compat,bench", "./...") // Every import resolves.
	testenv.Equal(t, run(t, dir, nil, "gofmt", "-l", "."), "")
	const states = "internal/provider/testdata/state"
	run(t, dir, nil, "diff", "-r", states, filepath.Join(testenv.Repository(), states))

	// The old address stays only in those states, and where the guide says how to leave it.
	left, _ := command(t, dir, nil, "grep", "-rwF", "--exclude=state.json", testenv.Source, ".")
	for line := range strings.Lines(left) {
		testenv.Contains(t, line, "state replace-provider")
	}
	rules, err := os.ReadFile(filepath.Join(dir, ".golangci.yml"))
	testenv.NoError(t, err)
	testenv.Equal(t, strings.Count(string(rules), owner+"/"), strings.Count(string(rules), "terraform-provider-readiness"))

	home := t.TempDir()
	testenv.Contains(t, run(t, dir, []string{"HOME=" + home}, "make", "install"), `source = "`+source+`"`)
	config, variables := smoke(t)
	_, throughProxy := deadEnd(t)
	project := testenv.BareProject(t, config)
	project.Write("versions.tf", strings.Replace(testenv.Requirement, testenv.Source, source, 1))
	project.Env = slices.Concat(variables, []string{"HOME=" + home, throughProxy, "TF_CLI_CONFIG_FILE="})
	project.Run("init")
	testenv.Contains(t, project.Run("apply"), "5 added")

	module := filepath.Dir(testenv.File(t, "main.tf", sleepAfterAWorkspace))
	patch := run(t, module, nil, filepath.Join(home, ".local", "bin", "readiness"), "scan", "--diff")
	testenv.Contains(t, patch, `source = "`+source+`"`)
}

const sleepAfterAWorkspace = `resource "azurerm_databricks_workspace" "this" {}

resource "time_sleep" "workspace" {
  create_duration = "300s"
  depends_on      = [azurerm_databricks_workspace.this]
}

resource "databricks_cluster" "this" {
  depends_on = [time_sleep.workspace]
}
`
