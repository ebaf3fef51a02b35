package databricks

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// These allow at most 110 calls in any minute, of SCIM's 255.
const scimBurst, scimInterval = 24, 700 * time.Millisecond

// scimReserve is how many more a minute may have, so that ten healthy gates finish their windows without queuing.
const scimReserve = 110

// scimQuota is one workspace's.
type scimQuota struct {
	paced   *rate.Limiter
	reserve *semaphore.Weighted
}

// Quotas holds the rate limiters of each workspace, whose quota all callers draw on. The zero value is ready for use.
type Quotas struct{ scim sync.Map }

func (q *Quotas) forHost(host Host) scimQuota {
	quota, _ := q.scim.LoadOrStore(host, scimQuota{rate.NewLimiter(rate.Every(scimInterval), scimBurst),
		semaphore.NewWeighted(scimReserve)})
	return quota.(scimQuota)
}

// AwaitSCIMQuota paces a caller that makes many SCIM calls. It fails if its turn would come after the context's deadline.
func (s *Session) AwaitSCIMQuota(ctx context.Context) error { return s.scimQuota.paced.Wait(ctx) }

// TakeSCIMReserve says whether a call that repeats a pass may go at once.
func (s *Session) TakeSCIMReserve() bool {
	taken := s.scimQuota.reserve.TryAcquire(1)
	if taken {
		time.AfterFunc(time.Minute, func() { s.scimQuota.reserve.Release(1) })
	}
	return taken
}
