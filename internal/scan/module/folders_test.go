//go:build unix

package module_test

import (
	"os"
	"syscall"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestLoadIsNotHeldByLinksOrPipes(t *testing.T) {
	enterTree(t, map[string]string{"a/x.tf": loadedSleep})
	for link, target := range map[string]string{"a/up": "..", "self.tf": "self.tf", "self": "self", "b": "a",
		"y.tf": "a/x.tf", "gone.tf": "nowhere"} {
		testenv.NoError(t, os.Symlink(target, link))
	}
	testenv.NoError(t, syscall.Mkfifo("pipe.tf", 0o600))
	modules, problems := mustLoad(t, ".", "b")
	testenv.Equal(t, listScanned(modules), "y.tf a/x.tf")
	testenv.Equal(t, problems, `gone.tf:1 The file cannot be read: no such file or directory.
pipe.tf:1 It is not a regular file, so it was not scanned.
self.tf:1 The file cannot be read: too many levels of symbolic links.
`)
}
