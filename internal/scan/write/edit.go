package write

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Edit is the new content of one file. Before is nil for a new file, and After for one that goes.
type Edit struct {
	Path          string
	Before, After []byte
}

// Diff is the edit as a patch for git apply.
func (e Edit) Diff() string {
	path := strings.TrimPrefix(filepath.ToSlash(e.Path), "/")
	from, to := patchName("a/"+path), patchName("b/"+path)
	if e.Before == nil {
		from = "/dev/null"
	}
	if e.After == nil {
		to = "/dev/null"
	}
	return udiff.Unified(from, to, string(e.Before), string(e.After))
}

// patchName quotes a name as git does, so that none of its bytes can end the line or reach a terminal.
func patchName(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	switch {
	case quoted.Len() > len(name):
		return `"` + quoted.String() + `"`
	case strings.Contains(name, " "):
		return name + "\t"
	}
	return name
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
