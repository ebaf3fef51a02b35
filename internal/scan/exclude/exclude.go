// Package exclude matches paths against patterns in the style of .gitignore.
package exclude

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// List is patterns, and the folders that they start from.
type List struct {
	patterns [][]string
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
		names, err := parse(pattern)
		if err != nil {
			return List{}, fmt.Errorf("--exclude %q is not a valid pattern: %w", pattern, err)
		}
		list.patterns = append(list.patterns, names)
		// It may be a full path, as from "$PWD/examples".
		if relative, err := filepath.Rel(list.bases[0], resolved(pattern)); err == nil && filepath.IsAbs(pattern) {
			list.patterns = append(list.patterns, strings.Split(filepath.ToSlash(relative), "/"))
		}
	}
	return list, nil
}

// parse gives a pattern for each name in a path.
func parse(pattern string) ([]string, error) {
	switch {
	case strings.TrimSpace(pattern) == "":
		return nil, errors.New("it is empty")
	case strings.HasPrefix(pattern, "!"):
		return nil, errors.New("a leading ! cannot bring files back, so name the folders to scan instead")
	}
	pattern, onlyFolders := strings.CutSuffix(strings.ReplaceAll(filepath.ToSlash(pattern), "[!", "[^"), "/")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	names := strings.Split(strings.TrimPrefix(path.Clean(pattern), "/"), "/")
	for _, name := range names {
		if _, err := path.Match(name, ""); err != nil {
			return nil, errors.New(`it has an unfinished [...] or \`)
		}
	}
	if onlyFolders {
		names = append(names, "*")
	}
	return names, nil
}

// Has says whether a pattern matches the file, or a folder that it is in.
func (l List) Has(file string) bool {
	for _, base := range l.bases {
		relative, err := filepath.Rel(base, l.absolute(file))
		if err != nil || relative == "." {
			continue
		}
		names := strings.Split(filepath.ToSlash(relative), "/")
		if slices.ContainsFunc(l.patterns, func(pattern []string) bool { return matchesStart(pattern, names) }) {
			return true
		}
	}
	return false
}

// matchesStart lets no wildcard match "..", so that the names of folders above the scan exclude nothing.
func matchesStart(pattern, names []string) bool {
	// reached[i] says that the pattern so far matches the first i names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for _, part := range pattern {
		next := make([]bool, len(reached))
		next[0] = part == "**" && reached[0]
		for i, name := range names {
			switch {
			case part == "**":
				next[i+1] = reached[i+1] || next[i] && name != ".."
			case reached[i] && (name != ".." || part == ".."):
				next[i+1], _ = path.Match(part, name) // parse has checked it.
			}
		}
		reached = next
	}
	return slices.Contains(reached[1:], true)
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
