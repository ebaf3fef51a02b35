package databricks

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// These allow at most 110 calls in any minute, of SCIM's 255.
const scimBurst, scimInterval = 24, 700 * time.Millisecond

// Quotas holds one rate limiter for each workspace, whose quota all callers draw on. The zero value is ready for use.
type Quotas struct{ scimRates sync.Map }

func (q *Quotas) scimRate(host Host) *rate.Limiter {
	limiter, _ := q.scimRates.LoadOrStore(host, rate.NewLimiter(rate.Every(scimInterval), scimBurst))
	return limiter.(*rate.Limiter)
}

// AwaitSCIMQuota paces a caller that makes many SCIM calls. It fails if its turn would come after the context's deadline.
func (s *Session) AwaitSCIMQuota(ctx context.Context) error { return s.scimRate.Wait(ctx) }
