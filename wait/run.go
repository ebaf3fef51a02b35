package wait

import (
	"context"
	"sync"
	"time"
)

const heartbeatInterval = 10 * time.Second

type attempt struct {
	check       *tracker
	observation Observation
}

// Run blocks until the checks have passed together for the policy's window, one fails, time is up or ctx ends.
// Only ctx and MaxWait end it before the policy's MinWait.
// It calls progress, which may be nil, on the caller's goroutine. No probe is running when it returns.
func Run(ctx context.Context, policy Policy, checks []Check, progress func(line string)) Report {
	if progress == nil {
		progress = func(string) {}
	}
	s := newSchedule(policy.withDefaults(), checks, time.Now())
	var running sync.WaitGroup
	heartbeat := time.NewTicker(heartbeatInterval)
	defer heartbeat.Stop()
	caller := ctx
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if policy.MaxWait > 0 {
		defer time.AfterFunc(policy.MaxWait, stop).Stop() // Probes would take a deadline for a slow service.
	}
	outcome := s.loop(ctx, &running, heartbeat.C, progress)
	for outcome != Canceled && time.Now().Before(s.minWaitEnd()) {
		select {
		case <-ctx.Done():
			outcome = Canceled
		case <-time.After(time.Until(s.minWaitEnd())):
		case now := <-heartbeat.C:
			progress(s.report(outcome, now).holding())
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
	running.Wait()
	return report
}

func (s *schedule) outcomeAtMaxWait() Outcome {
	switch {
	case s.some(func(t *tracker) bool { return t.timeline.Failed }):
		return CheckFailed
	case s.hold.wasReady && s.window.running():
		return Opened
	}
	return TimedOut
}

func (s *schedule) loop(ctx context.Context, running *sync.WaitGroup, heartbeat <-chan time.Time, progress func(string)) Outcome {
	probeCtx, stop := context.WithDeadline(context.WithValue(ctx, deadlineKey{}, s.deadline), s.cutoff())
	defer stop()

	finished := make(chan attempt, len(s.checks))
	for ctx.Err() == nil {
		due, next := s.take(time.Now())
		for _, check := range due {
			interim := s.policy.StableFor > 0 && !check.closing
			running.Go(func() {
				attemptCtx, cancel := context.WithTimeout(context.WithValue(probeCtx, interimKey{}, interim),
					s.policy.AttemptTimeout)
				defer cancel()
				finished <- attempt{check, check.Probe(attemptCtx)}
			})
		}
		var wake <-chan time.Time
		window, relapses := s.window.length(), s.window.relapses
		var judged *tracker
		var changed bool
		switch {
		case !next.IsZero():
			wake = time.After(time.Until(next))
		case s.busy():
		case s.needsSamples(time.Now()):
			set := s.sampleSet(time.Now())
			result := set.take(probeCtx, s.policy.AttemptTimeout)
			judged, changed = result.check, s.recordSamples(set, result, time.Now())
			wake = time.After(0)
		default:
			return TimedOut
		}

		select {
		case <-ctx.Done():
		case <-wake:
		case now := <-heartbeat:
			progress(s.report(TimedOut, now).heartbeat())
		case done := <-finished:
			if ctx.Err() == nil {
				judged, changed = done.check, s.record(done.check, done.observation, time.Now())
			}
		}
		if ctx.Err() != nil {
			break
		}
		if changed {
			progress(judged.timeline.change())
		}
		if s.window.relapses > relapses && s.window.length() > window {
			progress(s.report(TimedOut, time.Now()).relapse(judged.Name))
		}
		if judged != nil && judged.timeline.Failed {
			return CheckFailed
		}
		if s.open(time.Now()) {
			return Opened
		}
	}
	return Canceled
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

// Interim is true in an attempt that cannot open the gate, since the window's end is still to come.
// A costly probe that has passed in full may then ask about only a sample.
func Interim(ctx context.Context) bool {
	interim, _ := ctx.Value(interimKey{}).(bool)
	return interim
}
