// Package usertext reads files and variables as people really save them.
package usertext

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads text as editors and PowerShell save it: UTF-8, or what a byte order mark says.
func Decode(content []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // What cannot be decoded is replaced.
	return string(decoded)
}

var errNotText = errors.New("it has NUL bytes, as UTF-16 with no byte order mark does. Save it as UTF-8")

// Read is Decode for a file. It keeps the space around the text.
func Read(path string) (string, error) {
	content, err := ReadBytes(path)
	text := Decode(content)
	if err == nil && strings.ContainsRune(text, 0) {
		return "", &fs.PathError{Op: "read", Path: path, Err: errNotText}
	}
	return text, err
}

// Trim drops the space and the byte-order mark around a value that may have come from file().
func Trim(text string) string {
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), "\ufeff"))
}

// IsQuoted says that a variable's value still has the quotes that a shell would have removed, as with docker's --env-file or cmd's set.
func IsQuoted(value string) bool {
	return len(value) >= 2 && (value[0] == '"' || value[0] == '\'') && value[len(value)-1] == value[0]
}

// CheckUnquoted returns an error that names the variable, and not its value, if that value IsQuoted.
func CheckUnquoted(variable, value string) error {
	if !IsQuoted(Trim(value)) {
		return nil
	}
	return fmt.Errorf("the value of %s begins and ends with a quote; set it without the quotes", variable)
}
