package probe

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"terraform-provider-readiness/internal/wait"
)

const (
	maxConnections = 64
	// A slow request gives up its place, so that hung ones cannot starve the rest.
	slowRequestAfter = 500 * time.Millisecond

	// A reply of up to one chunk is small, and never queues for room.
	chunkBytes = 256 << 10
	// The most that large replies hold while they arrive, while they arrive slowly, and while they are decoded.
	// Decoding can take many times a body's size, and cannot be interrupted.
	readingBytes  = 4 * maxBodyBytes
	slowBytes     = 8 * maxBodyBytes
	decodingBytes = maxBodyBytes

	// writePatience is how long the reply to a write queues if its context has no deadline.
	writePatience = 5 * time.Second
)

// Limiter bounds the memory of one provider's requests: of thousands of TLS handshakes that are due at once, and of large replies.
type Limiter struct {
	connections, reading, slow, decoding *semaphore.Weighted
}

// NewLimiter returns one with nothing in use.
func NewLimiter() *Limiter {
	return &Limiter{
		connections: semaphore.NewWeighted(maxConnections), reading: semaphore.NewWeighted(readingBytes),
		slow: semaphore.NewWeighted(slowBytes), decoding: semaphore.NewWeighted(decodingBytes),
	}
}

// lease is what one request holds of a limiter. With no limiter it holds nothing, and never waits.
//
// A large reply reserves its whole size before it is read on, so one that has begun can always end. If it stalls, it trades
// that reservation for just the bytes that it has, and grows by the chunk. Nothing that holds a reservation waits for another.
type lease struct {
	limiter *Limiter
	write   bool
	passing bool
	began   time.Time
	queued  time.Duration

	mu                                  sync.Mutex
	connection, reading, slow, decoding int64
}

func (l *lease) acquire(ctx context.Context, from *semaphore.Weighted, held *int64, amount int64) error {
	began := time.Now()
	err := from.Acquire(ctx, amount)
	l.queued += time.Since(began)
	if err == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		*held += amount
	}
	return err
}

// shrink gives back what is held above the amount. The caller holds mu.
func shrink(from *semaphore.Weighted, held *int64, amount int64) {
	if *held > amount {
		from.Release(*held - amount)
		*held = amount
	}
}

// connect waits for the request's turn to be sent. The caller calls stop when the request is over.
func (l *lease) connect(ctx context.Context) (stop func(), err error) {
	if l.limiter == nil {
		return func() {}, nil
	}
	if err := l.acquire(ctx, l.limiter.connections, &l.connection, 1); err != nil {
		return nil, err
	}
	slow := time.AfterFunc(slowRequestAfter, l.leaveConnections)
	return func() { slow.Stop(); l.leaveConnections() }, nil
}

func (l *lease) leaveConnections() {
	l.mu.Lock()
	defer l.mu.Unlock()
	shrink(l.limiter.connections, &l.connection, 0)
}

// readChunk calls read once there is room for it. The reply has size bytes so far, and at most limit in all.
func (l *lease) readChunk(ctx context.Context, size, limit int64, read func()) error {
	if l.limiter == nil {
		read()
		return nil
	}
	l.leaveConnections()
	if !l.hasRoom() {
		if err := l.queue(ctx, l.limiter.reading, &l.reading, limit); err != nil {
			return err
		}
	}
	steppedAside := make(chan struct{})
	stalled := time.AfterFunc(slowRequestAfter, func() {
		defer close(steppedAside)
		l.stepAside(size + chunkBytes)
	})
	if read(); !stalled.Stop() {
		<-steppedAside
	}
	return nil
}

func (l *lease) hasRoom() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reading == 0 && l.slow > 0 && l.limiter.slow.TryAcquire(chunkBytes) {
		l.slow += chunkBytes
		return true
	}
	return l.reading > 0
}

// stepAside moves a stalled reply out of the others' way. If slow replies fill their share, it stays until its attempt ends.
func (l *lease) stepAside(size int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reading > 0 && l.limiter.slow.TryAcquire(size-l.slow) {
		l.slow = size
		shrink(l.limiter.reading, &l.reading, 0)
	}
}

// queue stops while the attempt has time left, since a turn that comes too late to use would only hold up the next.
// A check that is not passing stops sooner. That keeps the queue short enough for those that are, whose windows a miss would restart.
// The reply to a write cannot be asked for again, so it then goes over the bound.
func (l *lease) queue(ctx context.Context, from *semaphore.Weighted, held *int64, amount int64) error {
	patient, cancel := ctx, func() {}
	switch deadline, has := ctx.Deadline(); {
	case has && l.write:
		patient, cancel = context.WithDeadline(ctx, l.began.Add(deadline.Sub(l.began)/2))
	case l.write:
		patient, cancel = context.WithDeadline(ctx, l.began.Add(writePatience))
	case has && from == l.limiter.reading:
		patience := time.Until(deadline) * 2 / 5
		if l.passing {
			patience *= 2
		}
		patient, cancel = context.WithTimeout(ctx, patience)
	}
	defer cancel()
	if err := l.acquire(patient, from, held, amount); err != nil && !l.write {
		return err
	}
	return nil
}

// decode waits for the turn of a large reply that has arrived.
func (l *lease) decode(ctx context.Context, size int64) error {
	if l.limiter == nil {
		return nil
	}
	l.mu.Lock()
	shrink(l.limiter.reading, &l.reading, size)
	l.mu.Unlock()
	return l.queue(ctx, l.limiter.decoding, &l.decoding, size)
}

func (l *lease) release() {
	if l == nil || l.limiter == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	shrink(l.limiter.decoding, &l.decoding, 0)
	shrink(l.limiter.reading, &l.reading, 0)
	shrink(l.limiter.slow, &l.slow, 0)
}

// queuedError is a failure of a request that had spent time in our own queue.
type queuedError struct {
	error
	queued time.Duration
	// mostly says that the service had less of the time than the queue did.
	mostly bool
}

func (e queuedError) Unwrap() error { return e.error }

// explain adds the time in the queue to an error, if it was long enough to matter.
func (l *lease) explain(err error) error {
	if err == nil || l.queued < 100*time.Millisecond {
		return err
	}
	return queuedError{err, l.queued, l.queued > time.Since(l.began)/2}
}

func (e queuedError) observe() wait.Observation {
	seen := Unreachable(e.error)
	// A server may also hang up on a reader that keeps it waiting. Any other failure is its own.
	if !e.mostly || (!seen.TimedOut && seen.State != closedEarly) {
		if seen.TimedOut {
			seen.Detail = "the request was queued behind other waits for " + wait.Round(e.queued).String() + " of that time"
		}
		return seen
	}
	return Queued("Requests and large replies take turns, to bound memory. Lower -parallelism, raise polling.attempt_timeout, or ask for a smaller reply.")
}

// Queued is an attempt whose time ran out in one of our own queues. It says nothing of the service, so no rule may judge it.
func Queued(hint string) wait.Observation {
	return wait.Observation{State: "queued behind other waits", Hint: hint, TimedOut: true, Ruled: true, Evidence: wait.Evidence{Preliminary: true}}
}
