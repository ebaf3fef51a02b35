package module

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var ignorePattern = regexp.MustCompile(`(?is)^(?:#+|//+|/\*+)\s*readiness:ignore\b[\s:=-]*(.*?)(?:\*/)?\s*$`)

// ignoreComment is a comment of the form "readiness:ignore REASON".
type ignoreComment struct {
	line   int
	reason string
	// above is the line of the code that comes next, with only comments between. It is 0 if there is none,
	// or if the comment follows code on its own line.
	above int
}

func findIgnoreComments(tokens hclsyntax.Tokens) []ignoreComment {
	var comments []ignoreComment
	var settled, codeLine int
	var endsBlockComment bool
	for _, token := range tokens {
		line := token.Range.Start.Line
		switch token.Type {
		case hclsyntax.TokenComment:
			if match := ignorePattern.FindSubmatch(token.Bytes); match != nil {
				comments = append(comments, ignoreComment{line: line, reason: strings.TrimSpace(string(match[1]))})
				if line == codeLine {
					settled = len(comments)
				}
			}
		case hclsyntax.TokenNewline:
			// Only a /* */ comment leaves its line break as a token.
			if !endsBlockComment {
				settled = len(comments)
			}
		default:
			for codeLine = line; settled < len(comments); settled++ {
				comments[settled].above = line
			}
		}
		endsBlockComment = token.Type == hclsyntax.TokenComment && token.Range.End.Column > 1
	}
	return comments
}

// markIgnored gives each block its reason, and returns a problem for each comment that has no effect.
func markIgnored(blocks []*Block, comments []ignoreComment) (problems []Problem) {
	byLine := map[int]*Block{}
	for _, block := range blocks {
		byLine[block.Line] = block
	}
	for _, comment := range comments {
		switch block := byLine[comment.above]; {
		case block == nil:
			problems = append(problems, *fileProblem(ruleBadIgnore, comment.line,
				"This readiness:ignore has no effect. Put it on a line of its own above a top-level block, "+
					"such as a resource, with no blank line between."))
		case comment.reason == "":
			problems = append(problems, *fileProblem(ruleBadIgnore, comment.line,
				"This readiness:ignore has no effect, since it gives no reason. Write one after it, on the same line."))
		default:
			block.Ignored = comment.reason
		}
	}
	return problems
}

// IgnoredLines holds the reason for each line of an ignored block, by file and line.
func IgnoredLines(modules []*Module) map[string]map[int]string {
	reasons := map[string]map[int]string{}
	for _, module := range modules {
		for _, block := range module.Blocks {
			if block.Ignored == "" {
				continue
			}
			if reasons[block.File.Path] == nil {
				reasons[block.File.Path] = map[int]string{}
			}
			for line := block.Line; line <= block.CloseBraceRange.End.Line; line++ {
				reasons[block.File.Path][line] = block.Ignored
			}
		}
	}
	return reasons
}
