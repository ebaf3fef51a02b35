package write

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// links holds the symbolic links to configuration in each area that has been searched, by the file that they lead to.
// A file does not know what links to it, so a link from outside the areas goes unseen.
type links map[area]map[string][]string

// area is a folder, and how many levels of it to search.
type area struct {
	top   string
	depth int
}

// to finds a link by which another module reads the target. It is empty if there is none in sight.
func (known links) to(target string) string {
	for _, a := range areasAround(filepath.Dir(target)) {
		if known[a] == nil {
			known[a] = a.search()
		}
		if found := known[a][target]; len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

// areasAround is the folder's repository. Without one, it is the folder's neighbors and the working directory.
func areasAround(dir string) []area {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return []area{{top, math.MaxInt}}
		}
	}
	areas := []area{{filepath.Dir(dir), 2}}
	if here, err := realPath("."); err == nil && isWithin(here, dir) && here != filepath.Dir(here) {
		areas = append(areas, area{here, math.MaxInt})
	}
	return areas
}

func (a area) search() map[string][]string {
	found := map[string][]string{}
	var walk func(dir string, depth int)
	walk = func(dir string, depth int) {
		entries, _ := os.ReadDir(dir) // What cannot be read is out of sight.
		for _, entry := range entries {
			name, path := entry.Name(), filepath.Join(dir, entry.Name())
			isCache := name == ".git" || name == "node_modules" || strings.HasPrefix(name, ".terra")
			if entry.IsDir() && depth > 0 && !isCache {
				walk(path, depth-1)
			} else if entry.Type()&fs.ModeSymlink != 0 && isConfiguration(name) {
				if target, err := filepath.EvalSymlinks(path); err == nil {
					found[target] = append(found[target], path)
				}
			}
		}
	}
	walk(a.top, a.depth)
	return found
}

func isConfiguration(path string) bool {
	return filepath.Ext(path) == ".tf" || filepath.Ext(path) == ".tofu"
}

func isWithin(dir, path string) bool {
	inner, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(inner)
}

func relative(path string) string {
	here, _ := realPath(".") // Rel fails without it.
	if short, err := filepath.Rel(here, path); err == nil {
		return short
	}
	return path
}
