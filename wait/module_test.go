package wait_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// With no proxy and no go.sum, this also shows that the package needs nothing but the standard library.
func TestAnotherModuleCanRunTheExample(t *testing.T) {
	must := func(output []byte, err error) string {
		t.Helper()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return string(output)
	}
	module := strings.Split(must(exec.Command("go", "list", "-m", "-f", "{{.Path}}\n{{.Dir}}\n{{.GoVersion}}").Output()), "\n")
	dir := t.TempDir()
	for name, content := range map[string]string{
		"go.mod": fmt.Sprintf("module example.test/user\ngo %s\nrequire %s v0.0.0\nreplace %[2]s => %q\n",
			module[2], module[0], module[1]),
		"example_test.go": must(os.ReadFile("example_test.go")),
	} {
		must(nil, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	test := exec.Command("go", "test", "-v", "-count=1", ".")
	test.Dir, test.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	if output := must(test.CombinedOutput()); !strings.Contains(output, "--- PASS: Example") {
		t.Errorf("the example did not run:\n%s", output)
	}
}
