package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"os"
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

// Apply writes each file atomically. It replaces none until all are prepared and none has changed since it was read.
func Apply(edits []Edit) error {
	targets, prepared := make([]string, len(edits)), make([]string, len(edits))
	defer func() {
		for _, temporary := range prepared {
			if temporary != "" {
				_ = os.Remove(temporary) // The error that led here matters more.
			}
		}
	}()
	for i, edit := range edits {
		var err error
		if targets[i], err = realPath(edit.Path); err == nil {
			prepared[i], err = prepare(targets[i], edit.After)
		}
		if err != nil {
			return fmt.Errorf("nothing was written, since %s cannot be replaced: %w", edit.Path, err)
		}
	}
	for i, edit := range edits {
		current, err := os.ReadFile(targets[i])
		if err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
		if !bytes.Equal(current, edit.Before) {
			return fmt.Errorf("nothing was written, since %s has changed since it was read", edit.Path)
		}
	}
	for i, edit := range edits {
		if err := os.Rename(prepared[i], targets[i]); err != nil {
			return fmt.Errorf("%d of %d files were written, but not %s: %w", i, len(edits), edit.Path, err)
		}
		prepared[i] = ""
	}
	return nil
}

// prepare writes the content beside the target, under a name that Terraform does not read.
func prepare(target string, content []byte) (string, error) {
	info, err := os.Stat(target)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(target), ".readiness-*.tmp")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return file.Name(), errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close())
}
