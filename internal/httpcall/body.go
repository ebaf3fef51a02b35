package httpcall

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
)

const (
	// MaxBodyBytes is the most that a reply may hold.
	MaxBodyBytes = 8 << 20
	// A reply of up to this size never queues.
	smallBodyBytes = 256 << 10
)

var errTooLarge = errors.New("the reply is larger than 8 MiB")

func (c Client) readBody(ctx context.Context, request Request, response *http.Response) ([]byte, error) {
	body := io.Reader(response.Body)
	// net/http unpacks only the gzip that it asked for itself.
	if !response.Uncompressed && strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip") {
		unpacked, err := gzip.NewReader(body)
		if errors.Is(err, io.EOF) { // A HEAD or a 304 has the header and no body.
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		body = unpacked
	}
	content, err := io.ReadAll(io.LimitReader(body, smallBodyBytes+1))
	if err == nil && len(content) > smallBodyBytes {
		if !request.Writes {
			if err := c.Limiter.admitLarge(ctx); err != nil {
				return nil, err
			}
		}
		content, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(content), body), MaxBodyBytes+1))
	}
	if len(content) > MaxBodyBytes {
		return nil, errTooLarge
	}
	return bytes.TrimPrefix(content, []byte("\xef\xbb\xbf")), err
}
