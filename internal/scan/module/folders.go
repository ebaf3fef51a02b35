package module

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var cacheFolders = []string{
	".terraform", ".terragrunt-cache", ".terragrunt-stack", ".terraform.d", ".terraspace-cache",
	".external_modules", ".infracost",
	".git", ".hg", ".svn", "node_modules", ".cache", ".venv", ".tox", "__pycache__", ".history", ".idea",
}

// isConfigName leaves out the hidden files that Terraform does. Backups, as in main.tf~ and #main.tf#,
// have another ending.
func isConfigName(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(name, ".json"))
	return !strings.HasPrefix(name, ".") && (extension == ".tf" || extension == ".tofu")
}

// addArgument takes a folder or a file that the user named.
func (l *loader) addArgument(name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return fmt.Errorf("cannot scan %s: %w", name, withoutPath(err))
	}
	dir := name
	if !info.IsDir() {
		if !isConfigName(filepath.Base(name)) {
			return fmt.Errorf("cannot scan %s: it is not a folder or a .tf, .tofu, .tf.json or .tofu.json file", name)
		}
		dir = filepath.Dir(name)
	}
	if !filepath.IsAbs(dir) {
		// Join would drop "link/.." before the link is followed.
		dir = l.workDir + string(filepath.Separator) + dir
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return fmt.Errorf("cannot scan %s: %w", name, withoutPath(err))
	}
	if info.IsDir() {
		l.walkFolder(dir)
		return nil
	}
	if module := l.moduleAt(dir); module != nil {
		for _, file := range module.Files {
			if filepath.Base(file.Path) == filepath.Base(name) {
				l.markScanned(file)
			}
		}
	}
	return nil
}

// walkFolder does not follow links to folders, which could lead anywhere.
// A module behind one is still read if it is called.
func (l *loader) walkFolder(dir string) {
	if l.walked[dir] {
		return
	}
	l.walked[dir] = true
	entries, err := os.ReadDir(dir)
	if path := l.relative(dir); err != nil && !l.isExcluded(path) {
		l.problems = append(l.problems, Problem{path, 1, ruleUnreadable, "The folder cannot be read: " + withoutPath(err).Error() + "."})
	}
	if module := l.moduleOf(dir, entries); module != nil {
		for _, file := range module.Files {
			l.markScanned(file)
		}
	}
	for _, entry := range entries {
		if entry.IsDir() && !slices.Contains(cacheFolders, entry.Name()) {
			l.walkFolder(filepath.Join(dir, entry.Name()))
		}
	}
}

func (l *loader) markScanned(file *File) {
	if !l.isExcluded(file.Path) {
		file.Scanned, file.Module.Scanned = true, true
	}
}

func (l *loader) isExcluded(path string) bool { return l.Excluded != nil && l.Excluded(path) }

// moduleAt is nil if the folder has no configuration.
func (l *loader) moduleAt(dir string) *Module {
	if module, found := l.byDir[dir]; found {
		return module
	}
	entries, _ := os.ReadDir(dir) // A module that is missing is unknown, like a remote one.
	return l.moduleOf(dir, entries)
}

func (l *loader) moduleOf(dir string, entries []fs.DirEntry) *Module {
	if module, found := l.byDir[dir]; found {
		return module
	}
	module := &Module{Dir: l.relative(dir), Children: map[string]*Module{}}
	for _, entry := range entries {
		if entry.IsDir() || !isConfigName(entry.Name()) {
			continue
		}
		name, isJSON := strings.CutSuffix(entry.Name(), ".json")
		name = strings.TrimSuffix(name, filepath.Ext(name))
		module.Files = append(module.Files, &File{
			Module: module, Path: filepath.Join(module.Dir, entry.Name()), IsJSON: isJSON,
			IsOverride: name == "override" || strings.HasSuffix(name, "_override"),
		})
	}
	if len(module.Files) == 0 {
		l.byDir[dir] = nil
		return nil
	}
	l.byDir[dir], l.realDirs[module] = module, dir
	l.modules = append(l.modules, module)
	return module
}

func (l *loader) relative(path string) string {
	if relative, err := filepath.Rel(l.workDir, path); err == nil {
		return relative
	}
	return path
}

func withoutPath(err error) error {
	if pathError, found := errors.AsType[*fs.PathError](err); found {
		return pathError.Err
	}
	return err
}
