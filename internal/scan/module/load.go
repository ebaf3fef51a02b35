package module

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/sync/errgroup"
)

// MaxFileBytes is the size of the largest file that is scanned.
const MaxFileBytes = 8 << 20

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
	blocks, problems := make([][]*Block, len(files)), make([]*Problem, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			blocks[i], problems[i] = loadFile(file)
			return nil
		})
	}
	_ = group.Wait() // Failures are in problems.
	for i, file := range files {
		module := file.Module
		if problems[i] == nil {
			module.Files = append(module.Files, file)
			module.Blocks = append(module.Blocks, blocks[i]...)
			continue
		}
		module.Incomplete = true
		if file.Scanned {
			problems[i].File = file.Path
			l.problems = append(l.problems, *problems[i])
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

func readConfigFile(path string) ([]byte, *Problem) {
	// Opening a pipe would block, so look first.
	info, err := os.Stat(path)
	var source []byte
	switch {
	case errors.Is(err, syscall.ELOOP):
		return nil, fileProblem(ruleUnreadable, 1, linkLoopMessage)
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, fileProblem(ruleUnreadable, 1, "It is not a regular file, so it was not scanned.")
	case info.Size() > MaxFileBytes:
		return nil, fileProblem(ruleOverLimit, 1, "The file is over the limit of %d MiB, so it was not scanned.",
			MaxFileBytes>>20)
	default:
		source, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fileProblem(ruleUnreadable, 1, "The file cannot be read: %v.", withoutPath(err))
	}
	if bytes.HasPrefix(source, []byte("\xff\xfe")) || bytes.HasPrefix(source, []byte("\xfe\xff")) {
		return nil, fileProblem(ruleUnreadable, 1,
			"The file looks like UTF-16, which Terraform does not read. Save it as UTF-8.")
	}
	return source, nil
}

func loadFile(file *File) ([]*Block, *Problem) {
	source, problem := readConfigFile(file.Path)
	if problem != nil {
		return nil, problem
	}
	savedLine := func(line int) int { return line }
	if file.IsJSON {
		translation, problem := translateJSON(source)
		if problem != nil {
			return nil, problem
		}
		source, savedLine = translation.text.Bytes(), translation.savedLine
	}
	file.Source = source
	body, problem := parseNative(source, file.Path)
	if problem != nil {
		problem.Line = savedLine(problem.Line)
		return nil, problem
	}
	blocks := make([]*Block, len(body.Blocks))
	for i, block := range body.Blocks {
		blocks[i] = &Block{Block: block, File: file, Line: savedLine(block.TypeRange.Start.Line)}
		if want, known := blockLabelCounts[block.Type]; known && want != len(block.Labels) {
			return nil, fileProblem(ruleSyntax, blocks[i].Line,
				"The file does not parse: this %s block has %d label(s), and needs %d.",
				block.Type, len(block.Labels), want)
		}
	}
	return blocks, nil
}

func parseNative(source []byte, path string) (*hclsyntax.Body, *Problem) {
	tokens, diagnostics := hclsyntax.LexConfig(source, path, hcl.InitialPos)
	if problem := cmp.Or(syntaxProblem(diagnostics), checkParseLimits(tokens)); problem != nil {
		return nil, problem
	}
	parsed, diagnostics := hclsyntax.ParseConfig(source, path, hcl.InitialPos)
	body, _ := parsed.Body.(*hclsyntax.Body)
	return body, syntaxProblem(diagnostics)
}

// syntaxProblem gives only the first error, since the later ones usually follow from it.
func syntaxProblem(diagnostics hcl.Diagnostics) *Problem {
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity != hcl.DiagError {
			continue
		}
		line := 1
		if diagnostic.Subject != nil {
			line = diagnostic.Subject.Start.Line
		}
		return fileProblem(ruleSyntax, line, "The file does not parse: %s. %s", diagnostic.Summary,
			strings.Join(strings.Fields(diagnostic.Detail), " "))
	}
	return nil
}
