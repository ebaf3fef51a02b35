package wait

import "time"

// Status is a wait at one moment.
type Status struct {
	// Left is the time until the wait gives up, and MinWaitLeft the time until it may end.
	Elapsed, Left, MinWaitLeft time.Duration
	// Window is how long all checks must pass together, as it has grown so far.
	Window time.Duration
	Checks []CheckStatus
}

// CheckStatus is one check's part of a Status.
type CheckStatus struct {
	// Name is the check's Label, if it has one, and State is that of its latest observation.
	Name, State string
	Passing     bool
	// Passed counts its passes in the window, of those Needed. Both are zero while no window is running.
	Passed, Needed int
}

func (s *schedule) status(now time.Time) Status {
	report := s.report(TimedOut, now)
	status := Status{Elapsed: report.Elapsed, Left: report.left(), MinWaitLeft: max(s.minWaitEnd().Sub(now), 0), Window: s.window}
	for _, check := range s.checks {
		shown := CheckStatus{Name: check.timeline.name(), State: check.timeline.state(), Passing: check.timeline.passing()}
		if s.phase == running {
			shown.Passed, shown.Needed = min(check.passed, check.passes), check.passes
		}
		status.Checks = append(status.Checks, shown)
	}
	return status
}
