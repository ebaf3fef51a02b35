package databricks

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Each pair allows at most 110 calls in any minute, of SCIM's 255.
const (
	scimBurst, scimInterval       = 24, 700 * time.Millisecond
	reserveBurst, reserveInterval = 100, 6 * time.Second
)

// scimQuota is one workspace's. The reserve lets ten healthy gates finish their windows without queuing.
type scimQuota struct{ paced, reserve *rate.Limiter }

// Quotas holds the rate limiters of each workspace, whose quota all callers draw on. The zero value is ready for use.
type Quotas struct{ scim sync.Map }

func (q *Quotas) forHost(host Host) scimQuota {
	quota, _ := q.scim.LoadOrStore(host, scimQuota{rate.NewLimiter(rate.Every(scimInterval), scimBurst),
		rate.NewLimiter(rate.Every(reserveInterval), reserveBurst)})
	return quota.(scimQuota)
}

// AwaitSCIMQuota paces a caller that makes many SCIM calls. It fails if its turn would come after the context's deadline.
func (s *Session) AwaitSCIMQuota(ctx context.Context) error { return s.scimQuota.paced.Wait(ctx) }

// TakeSCIMReserve says whether a call that repeats a pass may go at once.
func (s *Session) TakeSCIMReserve() bool { return s.scimQuota.reserve.Allow() }
