package httpcall

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"time"

	"terraform-provider-readiness/internal/observe"
)

// WriteStatus is what is known of a request that makes something.
type WriteStatus int

const (
	// NotWritten made nothing.
	NotWritten WriteStatus = iota
	// Written was confirmed by the service.
	Written
	// MaybeWritten is over, and may have made something.
	MaybeWritten
	// InFlight was given up on, by us or by a gateway, or lost its connection, so it may still make something later.
	InFlight
)

// Services also report their own timeouts as a 400 or a 500.
var timedOut = regexp.MustCompile(`(?i)timed ?out|deadline.exceeded`)

// WriteStatus reads a reply that did not confirm a write. Only the service's own 4xx is a sure refusal.
func (r Reply) WriteStatus(fromService bool) WriteStatus {
	switch {
	case r.Peer == "":
		return NotWritten
	case errors.Is(r.Err, context.Canceled), errors.Is(r.Err, context.DeadlineExceeded), r.Err != nil && r.Status == 0,
		r.Status == http.StatusBadGateway, r.Status/100 == 5 && !fromService,
		r.Status == http.StatusRequestTimeout, r.Status == http.StatusGatewayTimeout, timedOut.Match(r.Body):
		return InFlight
	case r.Status == http.StatusTooManyRequests, r.Status/100 == 4 && fromService:
		return NotWritten
	}
	return MaybeWritten
}

// writeOverrun leaves a part of the time for cleanup to remove what the write made.
const writeOverrun = observe.CleanupTimeout * 7 / 10

// Outlive returns a context for a write, which ends some seconds after its parent, so that we learn what the write made.
// If the parent has ended already, so has the result: no write starts then.
func Outlive(parent context.Context) (context.Context, context.CancelFunc) {
	if parent.Err() != nil {
		return context.WithCancel(parent)
	}
	ctx, cancel := context.WithCancel(context.WithValue(context.WithoutCancel(parent), askerKey{}, parent))
	stop := context.AfterFunc(parent, func() {
		select {
		case <-ctx.Done():
		case <-time.After(writeOverrun):
			cancel()
		}
	})
	return ctx, func() { stop(); cancel() }
}

type askerKey struct{}

// askerOf undoes Outlive, since a write that is still queued has no reason to overrun.
func askerOf(ctx context.Context) context.Context {
	if parent, outlives := ctx.Value(askerKey{}).(context.Context); outlives {
		return parent
	}
	return ctx
}
