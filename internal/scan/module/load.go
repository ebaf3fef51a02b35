package module

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// blockLabelCounts says how many labels each known top-level block has.
var blockLabelCounts = map[string]int{
	"resource": 2, "data": 2, "ephemeral": 2, "action": 2,
	"module": 1, "variable": 1, "output": 1, "provider": 1, "check": 1,
	"locals": 0, "terraform": 0, "moved": 0, "import": 0, "removed": 0,
}

// loader keys folders by their absolute paths with links resolved, so that each is read once.
type loader struct {
	Options
	workDir  string
	walked   map[string]bool
	byDir    map[string]*Module
	realDirs map[*Module]string
	modules  []*Module
	// parsed counts the modules, from the first, whose files have been read.
	parsed   int
	problems []Problem
}

// Options choose what is loaded.
type Options struct {
	// Excluded, if set, says which files and folders are read only for what they say about others.
	Excluded func(path string) bool
	// NeedsRemote, if set, saves reading a root's remote modules unless it is true of a block in the local ones.
	NeedsRemote func(*Block) bool
}

// Load is Options.Load with the defaults.
func Load(dirs []string) ([]*Module, []Problem, error) { return Options{}.Load(dirs) }

// Load reads the modules under the folders, and those that they call which are local or installed, in order of folder.
// A file that cannot be read is a Problem. The error is for an argument that cannot be scanned at all.
func (o Options) Load(dirs []string) ([]*Module, []Problem, error) {
	workDir, err := os.Getwd()
	if err == nil {
		workDir, err = filepath.EvalSymlinks(workDir)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("finding the working directory: %w", err)
	}
	l := &loader{
		Options: o, workDir: workDir,
		walked: map[string]bool{}, byDir: map[string]*Module{}, realDirs: map[*Module]string{},
	}
	for _, dir := range dirs {
		if err := l.addArgument(dir); err != nil {
			return nil, nil, err
		}
	}
	l.parseNewModules()
	for _, module := range slices.Clone(l.modules) {
		l.linkRemoteCalls(module)
	}
	slices.SortFunc(l.modules, func(a, b *Module) int { return cmp.Compare(a.Dir, b.Dir) })
	return l.modules, SortProblems(l.problems), nil
}

// parseNewModules reads the modules found since it last ran, and the local ones that they call.
func (l *loader) parseNewModules() {
	for l.parsed < len(l.modules) {
		batch := l.modules[l.parsed:]
		l.parsed = len(l.modules)
		l.parseModules(batch)
		for _, module := range batch {
			l.linkLocalCalls(module)
		}
	}
}

func (l *loader) parseModules(modules []*Module) {
	var files []*File
	for _, module := range modules {
		files = append(files, module.Files...)
		module.Files = nil
	}
	parsed := make([]parsedFile, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			parsed[i] = loadFile(file)
			return nil
		})
	}
	_ = group.Wait() // Failures are in parsed.
	for i, file := range files {
		module, problems := file.Module, parsed[i].problems
		if failure := parsed[i].failure; failure != nil {
			module.Incomplete, problems = true, []Problem{*failure}
		} else {
			module.Files = append(module.Files, file)
			module.Blocks = append(module.Blocks, parsed[i].blocks...)
		}
		if !file.Scanned {
			continue
		}
		for _, problem := range problems {
			problem.File = file.Path
			l.problems = append(l.problems, problem)
		}
	}
}

func (l *loader) linkLocalCalls(module *Module) {
	for _, block := range module.Blocks {
		if block.Type != "module" {
			continue
		}
		if source, _ := Constant(block.Attribute("source")); isLocalSource(source) {
			l.link(block, filepath.Join(l.realDirs[module], strings.ReplaceAll(source, `\`, "/")))
		}
	}
}

func isLocalSource(source string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(source, `\`, "/"), "/")
	return first == "." || first == ".."
}

func (l *loader) link(call *Block, dir string) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return
	}
	if child := l.moduleAt(dir); child != nil {
		call.File.Module.Children[call.Labels[0]] = child
		child.Calls = append(child.Calls, call)
	}
}
