package httpcall

import (
	"bytes"
	"encoding/xml"
	"io"
	"regexp"
)

var htmlTag = regexp.MustCompile(`(?i)<(!doctype\s+html|html|head|body|title|h1|p|div|center|script|meta)[\s>]`)

// IsWebPage says whether the body is markup other than an API's XML.
func (r Reply) IsWebPage() bool {
	if !r.IsMarkup() {
		return false
	}
	start := bytes.TrimSpace(r.Body)
	if first := htmlTag.FindIndex(start[:min(len(start), 64)]); (first != nil && first[0] == 0) ||
		bytes.Contains(bytes.ToLower(start[:min(len(start), 1024)]), []byte("<html")) {
		return true
	}
	decoder := xml.NewDecoder(bytes.NewReader(start))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // Only the structure matters.
	return decoder.Decode(new(struct{})) != nil
}
