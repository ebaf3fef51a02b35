package httpcall

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"terraform-provider-readiness/internal/usertext"
)

const (
	// MaxBodyBytes is the most that a reply may hold.
	MaxBodyBytes = 8 << 20
	// A reply of up to this size never queues.
	smallBodyBytes = 256 << 10
)

var errTooLarge = errors.New("the reply is larger than 8 MiB")

func (c Client) readBody(ctx context.Context, request Request, response *http.Response) ([]byte, error) {
	body := response.Body
	content, err := io.ReadAll(io.LimitReader(body, smallBodyBytes+1))
	if err == nil && len(content) > smallBodyBytes {
		attemptOf(ctx).large.Store(true)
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
	return usertext.UTF8(content), err
}
