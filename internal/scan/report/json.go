package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"terraform-provider-readiness/internal/scan"
)

// JSON writes the result, with an empty list as [].
func JSON(out io.Writer, result scan.Result) error {
	return writeDocument(out, scan.Result{
		Waits:    append([]*scan.Wait{}, result.Waits...),
		Problems: append([]scan.Problem{}, result.Problems...),
	})
}

func writeDocument[T scan.Result | sarifLog](out io.Writer, document T) error {
	var encoded, printable strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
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
