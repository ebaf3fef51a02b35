package probe

import (
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DecodeText reads text as editors and PowerShell save it: in UTF-8 or UTF-16, with or without a byte-order mark.
func DecodeText(content []byte) string {
	fallback := transform.Transformer(transform.Nop)
	// UTF-16 with no mark shows in the zero beside its first letter.
	if len(content) >= 2 && len(content)%2 == 0 && (content[0] == 0) != (content[1] == 0) {
		order := unicode.LittleEndian
		if content[0] == 0 {
			order = unicode.BigEndian
		}
		fallback = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder()
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(fallback), content)
	if err != nil {
		return string(content)
	}
	return string(decoded)
}

// ReadText is DecodeText for a file. It keeps the space around the text.
func ReadText(path string) (string, error) {
	content, err := os.ReadFile(path)
	return DecodeText(content), err
}

// TrimText drops the space and the byte-order mark around a value that may have come from file().
func TrimText(text string) string {
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), "\ufeff"))
}

// IsQuoted says that a variable's value still has the quotes that a shell would have removed, as with docker's --env-file or cmd's set.
func IsQuoted(value string) bool {
	return len(value) >= 2 && (value[0] == '"' || value[0] == '\'') && value[len(value)-1] == value[0]
}
