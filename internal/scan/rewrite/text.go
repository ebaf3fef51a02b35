package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

const bom = "\uFEFF"

// splice puts text in the place of a range of bytes.
type splice struct {
	start, end int
	text       string
}

func replacing(at hcl.Range, text string) splice { return splice{at.Start.Byte, at.End.Byte, text} }

func inserting(at int, text string) splice { return splice{at, at, text} }

// spliced makes changes that do not overlap.
func spliced(source string, changes ...splice) string {
	slices.SortStableFunc(changes, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var result strings.Builder
	done := 0
	for _, change := range changes {
		result.WriteString(source[done:change.start])
		result.WriteString(change.text)
		done = change.end
	}
	return result.String() + source[done:]
}

func slice(source string, at hcl.Range) string { return source[at.Start.Byte:at.End.Byte] }

func parse(source, name string) (*hclsyntax.Body, error) {
	file, problems := hclsyntax.ParseConfig([]byte(source), name, hcl.InitialPos)
	if problems.HasErrors() {
		return nil, problems
	}
	return file.Body.(*hclsyntax.Body), nil
}

func format(source string) string { return string(hclwrite.Format([]byte(source))) }

// lineEnd is the one that most of the source's lines have.
func lineEnd(source string) string {
	if 2*strings.Count(source, "\r\n") > strings.Count(source, "\n") {
		return "\r\n"
	}
	return "\n"
}

func withLineEnd(text, end string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", end)
}

func lineStart(source string, at int) int {
	if start := strings.LastIndexByte(source[:at], '\n') + 1; start > 0 || !strings.HasPrefix(source, bom) {
		return start
	}
	return len(bom)
}

func indentAt(source string, at int) string {
	line := source[lineStart(source, at):at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// appending adds lines to the end of a block or an object, and opens one that is written on a single line.
// Between is the range inside the braces, and gap goes before the lines if something is there already.
func appending(source string, start, end int, gap, lines, eol string) splice {
	outer, text := indentAt(source, start), ""
	inside := strings.TrimSpace(source[start:end])
	if inside != "" {
		text = gap
	}
	for line := range strings.Lines(lines) {
		text += outer + "  " + line
	}
	text = withLineEnd(text, eol)
	if last := lineStart(source, end); last > start && strings.TrimSpace(source[last:end]) == "" {
		return inserting(last, text)
	}
	if inside != "" {
		text = outer + "  " + inside + eol + text
	}
	return splice{start, end, eol + text + outer}
}

func appendingToBlock(source string, block *hclsyntax.Block, gap, lines, eol string) splice {
	return appending(source, block.OpenBraceRange.End.Byte, block.CloseBraceRange.Start.Byte, gap, lines, eol)
}

// appendingToFile adds top-level blocks after an empty line.
func appendingToFile(source, blocks string) splice {
	if !strings.HasSuffix(source, "\n") {
		blocks = "\n" + blocks
	}
	return inserting(len(source), withLineEnd("\n"+blocks, lineEnd(source)))
}

// prepending adds an element at the front of a list, where no comma or comment is in the way.
func prepending(source string, list *hclsyntax.TupleConsExpr, element, eol string) splice {
	at := list.OpenRange.End.Byte
	switch {
	case len(list.Exprs) == 0:
		return inserting(at, element)
	case source[at] == '\r' || source[at] == '\n':
		return inserting(at, eol+indentAt(source, list.Exprs[0].Range().Start.Byte)+element+",")
	}
	return inserting(at, element+", ")
}

// aboveComments is where the comment lines that lead up to a block begin.
func aboveComments(source string, at int) int {
	for at == lineStart(source, at) && at > 0 && source[at-1] == '\n' {
		above := lineStart(source, at-1)
		line := strings.TrimSpace(source[above:at])
		isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
		if !isComment || strings.Contains(line, "*/") {
			break
		}
		at = above
	}
	return at
}

func nested(body *hclsyntax.Body, blockType string) *hclsyntax.Block {
	for _, block := range body.Blocks {
		if block.Type == blockType {
			return block
		}
	}
	return nil
}

// lifecycleArgument is nil if the resource does not set it.
func lifecycleArgument(resource *hclsyntax.Block, name string) *hclsyntax.Attribute {
	if lifecycle := nested(resource.Body, "lifecycle"); lifecycle != nil {
		return lifecycle.Body.Attributes[name]
	}
	return nil
}
