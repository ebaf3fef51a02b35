package rewrite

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

// namesOf lists the paths by which modules read the target, and says whether the search took in the target's folder.
func (known links) namesOf(path, target string) (names map[string]bool, isInSight bool) {
	names = map[string]bool{}
	if isConfiguration(target) {
		names[target] = true
	}
	for _, a := range areasAround(filepath.Dir(path)) {
		if known[a] == nil {
			known[a] = a.search()
		}
		for _, link := range known[a][target] {
			names[link] = true
		}
		isInSight = isInSight || isWithin(a.top, target)
	}
	return names, isInSight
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

// absolute resolves the links in a path, but for its last element.
func absolute(path string) string {
	dir, err := realPath(filepath.Dir(path))
	if err != nil {
		return path
	}
	return filepath.Join(dir, filepath.Base(path))
}

func relative(path string) string {
	here, _ := realPath(".") // Rel fails without it.
	if short, err := filepath.Rel(here, path); err == nil {
		return short
	}
	return path
}
