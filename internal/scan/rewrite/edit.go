package rewrite

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Edit is the new content of one file.
type Edit struct {
	Path          string
	Before, After []byte
}

// Diff is the edit as a patch for git apply.
func (e Edit) Diff() string {
	path := strings.TrimPrefix(filepath.ToSlash(e.Path), "/")
	return udiff.Unified(patchName("a/"+path), patchName("b/"+path), string(e.Before), string(e.After))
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

// onePerFile merges the edits of a file that several modules share through links.
func onePerFile(edits []Edit) (merged []Edit, err error) {
	seen := map[string]Edit{}
	for _, edit := range edits {
		target, err := realPath(edit.Path)
		if err != nil {
			return nil, err
		}
		if other, found := seen[target]; !found {
			seen[target], merged = edit, append(merged, edit)
		} else if !bytes.Equal(other.After, edit.After) {
			return nil, fmt.Errorf("%s and %s are one file, and their modules need different changes to it", other.Path,
				edit.Path)
		}
	}
	return merged, nil
}
