package wait

import (
	"context"
	"sync"
	"time"
)

const (
	heartbeatInterval = 10 * time.Second
	redrawInterval    = 200 * time.Millisecond
)

// output is where a wait tells of itself, and when.
type output struct {
	progress          func(line string)
	show              func(Status)
	heartbeat, redraw <-chan time.Time
}

// Run blocks until the checks have passed together for the policy's window, one fails, time is up or ctx ends.
// Only ctx and MaxWait end it before the policy's MinWait.
// It calls progress, which may be nil, on the caller's goroutine. No probe is running when it returns.
func Run(ctx context.Context, policy Policy, checks []Check, progress func(line string)) Report {
	return Watch(ctx, policy, checks, progress, nil)
}

// Watch is Run for a display that redraws itself. It also calls show, which may be nil, five times a second on the caller's goroutine.
func Watch(ctx context.Context, policy Policy, checks []Check, progress func(line string), show func(Status)) Report {
	if progress == nil {
		progress = func(string) {}
	}
	s := newSchedule(policy.withDefaults(), checks, time.Now())
	var probes sync.WaitGroup
	heartbeat := time.NewTicker(heartbeatInterval)
	defer heartbeat.Stop()
	out := output{progress: progress, show: show, heartbeat: heartbeat.C}
	if show != nil {
		out.redraw = time.Tick(redrawInterval)
	}
	caller := ctx
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if policy.MaxWait > 0 {
		defer time.AfterFunc(policy.MaxWait, stop).Stop() // Probes would take a deadline for a slow service.
	}
	outcome := s.loop(ctx, &probes, out)
	for outcome != Canceled && time.Now().Before(s.minWaitEnd()) {
		select {
		case <-ctx.Done():
			outcome = Canceled
		case <-time.After(time.Until(s.minWaitEnd())):
		case now := <-heartbeat.C:
			progress(s.report(outcome, now).holding())
		case now := <-out.redraw:
			show(s.status(now))
		}
	}
	if outcome == Canceled && caller.Err() == nil {
		outcome = s.outcomeAtMaxWait()
	}
	if len(checks) == 0 && outcome != Canceled {
		outcome = NoChecks
	}
	report := s.report(outcome, earlier(time.Now(), s.cutoff()))
	report.ctxErr, report.cause = caller.Err(), context.Cause(caller)
	probes.Wait()
	return report
}

func (s *schedule) outcomeAtMaxWait() Outcome {
	switch {
	case !s.every(func(t *tracker) bool { return !t.timeline.Failed }):
		return CheckFailed
	case s.hold.wasReady && s.phase != gathering:
		return Opened
	}
	return TimedOut
}

func (s *schedule) loop(ctx context.Context, probes *sync.WaitGroup, out output) Outcome {
	probeCtx, stop := context.WithDeadline(context.WithValue(ctx, deadlineKey{}, s.deadline), s.cutoff())
	defer stop()

	finished := make(chan attempt, maxOverlap*len(s.checks))
	wake := time.NewTimer(0)
	for ctx.Err() == nil {
		due, next := s.take(time.Now())
		for _, a := range due {
			probes.Go(func() {
				attemptCtx, cancel := context.WithTimeout(context.WithValue(probeCtx, interimKey{}, a.interim), s.policy.AttemptTimeout)
				defer cancel()
				a.seen = a.check.Probe(attemptCtx)
				finished <- a
			})
		}
		switch wake.Stop(); {
		case !next.IsZero():
			wake.Reset(time.Until(next))
		case s.inFlight > 0:
		case s.opensAtTimeout(time.Now()):
			s.hold.ready(time.Since(s.start))
			return Opened
		default:
			return TimedOut
		}

		select {
		case <-ctx.Done():
		case <-wake.C:
		case now := <-out.heartbeat:
			out.progress(s.report(TimedOut, now).heartbeat())
		case <-out.redraw:
			out.show(s.status(time.Now()))
		case done := <-finished:
			if ctx.Err() != nil {
				break
			}
			window := s.window
			if s.record(done, time.Now()) {
				out.progress(done.check.timeline.change())
			}
			if done.check.timeline.Failed {
				return CheckFailed
			}
			if s.window > window {
				out.progress(s.report(TimedOut, time.Now()).relapse(done.check.timeline.name()))
			}
			if s.isOpen(time.Now()) {
				return Opened
			}
		}
	}
	return Canceled
}

func (s *schedule) report(outcome Outcome, now time.Time) Report {
	report := Report{Outcome: outcome, Policy: s.policy, Elapsed: now.Sub(s.start), Attempts: s.attempts,
		Window: s.window, Relapses: s.relapses, throttled: s.throttled,
		hold: s.hold, WasReady: s.hold.wasReady, MissesAfterReady: s.hold.misses}
	if report.WasReady {
		report.ReadyAfter = s.hold.endedAt
	}
	if s.phase != gathering {
		report.AllPassing, report.PassingFor = true, now.Sub(s.runStart)
	}
	unpaired := s.policy.Paired && !s.paired && s.policy.StableFor > 0
	report.CutShort = outcome == Opened && s.phase == running && s.policy.MaxWait == 0 && (s.owing > 0 || unpaired)
	for _, check := range s.checks {
		report.Timelines = append(report.Timelines, check.timeline)
	}
	return report
}

type (
	deadlineKey struct{}
	interimKey  struct{}
)

// AtDeadline is true in a wait's last attempt. A probe starts no work then, since nothing would follow it up.
func AtDeadline(ctx context.Context) bool {
	deadline, set := ctx.Value(deadlineKey{}).(time.Time)
	return set && !time.Now().Before(deadline)
}

// Interim is true in an attempt that cannot open the gate, since its check will owe more passes.
// A costly probe that has passed in full may then ask about only a sample.
func Interim(ctx context.Context) bool {
	interim, _ := ctx.Value(interimKey{}).(bool)
	return interim
}
