package module

import (
	"cmp"
	"fmt"
	"slices"
)

// Problem is a file that cannot be scanned, or a mistake in one.
type Problem struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Rule is the id of a lint rule, or of the reason that a file was not scanned.
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// The ids of the problems that loading finds.
const (
	ruleUnreadable = "unreadable"
	ruleSyntax     = "syntax"
	ruleOverLimit  = "over-limit"
	ruleBadIgnore  = "bad-ignore"
)

func fileProblem(rule string, line int, format string, arguments ...any) *Problem {
	return &Problem{Line: line, Rule: rule, Message: fmt.Sprintf(format, arguments...)}
}

// SortProblems orders problems by file and line, and drops repeats.
func SortProblems(problems []Problem) []Problem {
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems)
}
