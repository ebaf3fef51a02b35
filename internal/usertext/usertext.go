// Package usertext turns bytes into text. It is the one place that knows about byte order marks.
package usertext

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxBytes = 64 << 20

var (
	errTooLarge = errors.New("it has more than 64 MiB")
	errNotText  = errors.New("it has NUL bytes, as UTF-16 with no byte order mark does. Save it as UTF-8")
)

// UTF8 converts from the encoding that a byte order mark names, and drops the mark. Other content is unchanged.
func UTF8(content []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // What cannot be decoded is replaced.
	return decoded
}

// Decode is UTF8, as a string.
func Decode(content []byte) string { return string(UTF8(content)) }

// Trim decodes a value that may have come from a file, and drops the space around it.
func Trim(text string) string { return strings.TrimSpace(Decode([]byte(text))) }

// ReadBytes is os.ReadFile with a size limit.
func ReadBytes(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if len(content) > maxBytes {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errTooLarge}
	}
	return content, err
}

// Read decodes a text file. It keeps the space around the text.
func Read(path string) (string, error) {
	content, err := ReadBytes(path)
	text := Decode(content)
	if err == nil && strings.ContainsRune(text, 0) {
		return "", &fs.PathError{Op: "read", Path: path, Err: errNotText}
	}
	return text, err
}
