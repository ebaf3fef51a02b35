package module

import (
	"bytes"
	"cmp"
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// MaxFileBytes is the size of the largest file that is scanned, not counting the white space between JSON's values.
// Parsing can take 400 times a file's size in memory.
const MaxFileBytes = 2 << 20

// maxIndentedBytes is the most that is read from a file.
const maxIndentedBytes = 4 * MaxFileBytes

// largeFileBytes is the size above which files are parsed one at a time, so that their memory does not add up.
const largeFileBytes = 128 << 10

var largeFile sync.Mutex

// parsedFile has no blocks if it has a failure.
type parsedFile struct {
	blocks  []*Block
	failure *Problem
	// problems are those that leave the file usable.
	problems []Problem
}

func sizeProblem() *Problem {
	return fileProblem(ruleOverLimit, 1,
		"The file is over the limit of %d MiB, so it was not scanned. Split it, or leave it out with --exclude.",
		MaxFileBytes>>20)
}

func readConfigFile(path string) ([]byte, *Problem) {
	// Opening a pipe would block, so look first.
	info, err := os.Stat(path)
	var source []byte
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, fileProblem(ruleUnreadable, 1, "It is not a regular file, so it was not scanned.")
	case info.Size() > maxIndentedBytes:
		return nil, sizeProblem()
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

func loadFile(file *File) parsedFile {
	source, problem := readConfigFile(file.Path)
	if problem != nil {
		return parsedFile{failure: problem}
	}
	if problem := checkDensity(source); problem != nil {
		return parsedFile{failure: problem}
	}
	if len(source) > largeFileBytes {
		largeFile.Lock()
		defer largeFile.Unlock()
		defer debug.SetGCPercent(debug.SetGCPercent(25))
	}
	var body *hclsyntax.Body
	var comments []ignoreComment
	if file.IsJSON {
		body, problem = parseJSON(file, source)
	} else {
		file.Source = source
		body, comments, problem = parseNative(source, file.Path)
	}
	if problem != nil {
		return parsedFile{failure: problem}
	}
	blocks := make([]*Block, len(body.Blocks))
	for i, block := range body.Blocks {
		blocks[i] = &Block{Block: block, File: file, Line: block.TypeRange.Start.Line}
		if want, known := blockLabelCounts[block.Type]; known && want != len(block.Labels) {
			return parsedFile{failure: fileProblem(ruleSyntax, blocks[i].Line,
				"The file does not parse: this %s block has %d label(s), and needs %d.",
				block.Type, len(block.Labels), want)}
		}
	}
	return parsedFile{blocks: blocks, problems: markIgnored(blocks, comments)}
}

func parseNative(source []byte, path string) (*hclsyntax.Body, []ignoreComment, *Problem) {
	if len(source) > MaxFileBytes {
		return nil, nil, sizeProblem()
	}
	// To Terraform, a comment at the start of such a file runs to its end. Anything else is an error.
	if text := bytes.TrimSpace(source); bytes.ContainsRune(text, '\r') && !bytes.ContainsRune(text, '\n') {
		return nil, nil, fileProblem(ruleUnreadable, 1,
			"The file's lines end in CR alone, which Terraform does not read as a line end. Save it with LF or CRLF.")
	}
	tokens, diagnostics := hclsyntax.LexConfig(source, path, hcl.InitialPos)
	if problem := cmp.Or(syntaxProblem(diagnostics), checkParseLimits(tokens)); problem != nil {
		return nil, nil, problem
	}
	comments := findIgnoreComments(tokens)
	parsed, diagnostics := hclsyntax.ParseConfig(source, path, hcl.InitialPos)
	body, _ := parsed.Body.(*hclsyntax.Body)
	return body, comments, syntaxProblem(diagnostics)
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
