// Package exclude matches paths against patterns in the style of .gitignore.
package exclude

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// List is patterns, and the folders that they start from.
type List struct {
	patterns []string
	// bases are absolute, with links resolved. The first is the working directory.
	bases []string
}

// New makes a list whose patterns start from the working directory, and from each of the folders.
func New(patterns, folders []string) (List, error) {
	var list List
	if len(patterns) == 0 {
		return list, nil
	}
	workDir, err := filepath.Abs(".")
	if err != nil {
		return List{}, fmt.Errorf("finding the working directory: %w", err)
	}
	list.bases = []string{resolved(workDir)}
	for _, folder := range folders {
		list.bases = append(list.bases, resolved(list.absolute(folder)))
	}
	for _, pattern := range patterns {
		glob, err := parse(pattern)
		if err != nil {
			return List{}, fmt.Errorf("--exclude %q is not a valid pattern: %w", pattern, err)
		}
		list.patterns = append(list.patterns, glob)
		// It may be a full path, as from "$PWD/examples".
		if relative, err := filepath.Rel(list.bases[0], resolved(pattern)); err == nil && filepath.IsAbs(pattern) {
			list.patterns = append(list.patterns, path.Join(filepath.ToSlash(relative), "**"))
		}
	}
	return list, nil
}

// parse gives a glob for the files that the pattern names, and those in the folders that it names.
func parse(pattern string) (string, error) {
	pattern = filepath.ToSlash(pattern)
	switch {
	case strings.TrimSpace(pattern) == "":
		return "", errors.New("it is empty")
	case strings.HasPrefix(pattern, "!"):
		return "", errors.New("a leading ! cannot bring files back, so name the folders to scan instead")
	case !doublestar.ValidatePattern(pattern):
		return "", errors.New(`it has an unfinished [...], {...} or \`)
	}
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		pattern = "**/" + pattern
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "*"
	}
	return strings.TrimPrefix(path.Join(pattern, "**"), "/"), nil
}

// Has says whether a pattern matches the file, or a folder that it is in.
func (l List) Has(file string) bool {
	for _, base := range l.bases {
		relative, err := filepath.Rel(base, l.absolute(file))
		name := filepath.ToSlash(relative)
		if err == nil && name != "." && slices.ContainsFunc(l.patterns, func(glob string) bool {
			// No wildcard may match "..", or the names of folders above the scan would exclude files.
			return strings.Count(glob, "../") == strings.Count(name, "../") && doublestar.MatchUnvalidated(glob, name)
		}) {
			return true
		}
	}
	return false
}

func (l List) absolute(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(l.bases[0], name)
}

func resolved(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return name
}
