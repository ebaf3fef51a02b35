package redact

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"strings"
)

var (
	// Azure Pipelines, GitHub Actions and TeamCity obey these anywhere in a line.
	bracketCommand = regexp.MustCompile(`(?i)##(vso|teamcity)?\[`)
	// GitHub Actions obeys these at the start of a line, and wrapping can put any word there.
	colonCommand = regexp.MustCompile(`(^|[\s\pZ])::+[\w-]*`)
	shortAddress = regexp.MustCompile(`(^|[^:])::[[:xdigit:]]{1,4}$`)
)

// Inert breaks up whatever a CI runner would take for a command in its log.
func Inert(text string) string {
	return colonCommand.ReplaceAllStringFunc(bracketCommand.ReplaceAllString(text, "## ${1}["), func(word string) string {
		if shortAddress.MatchString(word) { // an IPv6 address
			return word
		}
		return strings.ReplaceAll(word, ":", ": ")
	})
}

// WriteJSON writes an indented document that a CI runner does not obey, and that decodes to the same value.
func WriteJSON(out io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := out.Write(bracketCommand.ReplaceAll(encoded.Bytes(), []byte(`#\u0023${1}[`)))
	return err
}
