//go:build compat

package release_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func commitAll(t *testing.T, dir string) (revision string) {
	run(t, dir, nil, "git", "init", "--quiet")
	run(t, dir, nil, "git", "add", "--all")
	run(t, dir, nil, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "test")
	return strings.TrimSpace(run(t, dir, nil, "git", "rev-parse", "HEAD"))
}

func TestThePreCommitHooksFailUntilASleepIsIgnored(t *testing.T) {
	t.Parallel()
	hooks := copyOfTheCheckout(t)
	revision := commitAll(t, hooks)
	proxy, throughProxy := deadEnd(t)
	home := t.TempDir()
	// With -trimpath and no commit stamp, pre-commit's clone compiles nothing that the checkout has compiled.
	env := []string{throughProxy, "PRE_COMMIT_HOME=" + home, "GOFLAGS=-trimpath -buildvcs=false -ldflags=-s"}
	try := func(id string) {
		project := filepath.Dir(testenv.File(t, "main.tf", sleepAfterAWorkspace))
		write := func(name, content string) {
			testenv.NoError(t, os.WriteFile(filepath.Join(project, name), []byte(content), 0o600))
		}
		write("generated.tf", "{")
		write(".pre-commit-config.yaml", fmt.Sprintf(
			"repos: [{repo: %q, rev: %q, hooks: [{id: %s, args: [--exclude, generated.tf]}]}]",
			&url.URL{Scheme: "file", Path: hooks}, revision, id))
		commitAll(t, project)
		program := testenv.Tool(t, "pre-commit")
		output, err := command(t, project, env, program, "run", "--all-files")
		testenv.Contains(t, output, "Failed", "exit code: 1", "replace with readiness_workspace_gate")
		testenv.NotEqual(t, err, nil)

		const sleep = `resource "time_sleep"`
		write("main.tf", strings.Replace(sleepAfterAWorkspace, sleep, "# readiness:ignore on purpose\n"+sleep, 1))
		testenv.Contains(t, run(t, project, env, program, "run", "--all-files"), "Passed")
	}

	try("readiness-scan")
	built, err := filepath.Glob(filepath.Join(home, "repo*", "golangenv-*", "bin"))
	testenv.NoError(t, err)
	if len(built) != 1 {
		t.Fatalf("pre-commit built into %q, want one folder", built)
	}
	env = append(env, "PATH="+built[0]+string(os.PathListSeparator)+os.Getenv("PATH"))
	try("readiness-scan-system")
	testenv.Equal(t, proxy.Count(""), 0)
}
