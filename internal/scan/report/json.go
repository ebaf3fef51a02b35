package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/write"
)

// Result is what a scan found, in order of file and line.
type Result struct {
	Waits    []*advice.Wait   `json:"waits"`
	Problems []module.Problem `json:"problems"`
	// Ignored is only in SARIF, which has a place for what is suppressed.
	Ignored []IgnoredProblem `json:"-"`
	// Plan is what --write would do, and IsTrial says that it adds trials.
	Plan    write.Plan `json:"-"`
	IsTrial bool       `json:"-"`
}

// IgnoredProblem is one in a block with a readiness:ignore comment.
type IgnoredProblem struct {
	module.Problem
	Reason string
}

// JSON writes the result, with an empty list as [].
func JSON(out io.Writer, result Result) error {
	return writeDocument(out, Result{
		Waits:    append([]*advice.Wait{}, result.Waits...),
		Problems: append([]module.Problem{}, result.Problems...),
	})
}

func writeDocument[T Result | sarifLog](out io.Writer, document T) error {
	var encoded, printable strings.Builder
	if err := redact.WriteJSON(&encoded, document); err != nil {
		return err
	}
	// The encoder lets through some characters that terminals act on, such as U+009B.
	for _, r := range encoded.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			printable.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&printable, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(out, printable.String())
	return err
}
