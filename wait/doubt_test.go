package wait_test

import (
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/wait"
)

const minute = time.Minute

func doubtful(state string, grace time.Duration) wait.Observation {
	return wait.Observation{Verdict: wait.Doubtful, State: state, Grace: grace}
}

// everySecond polls at a fixed pace, so that times in a test are round.
func everySecond(timeout, stableFor time.Duration) wait.Policy {
	policy := exact(timeout, stableFor)
	policy.MinInterval, policy.MaxInterval = second, second
	return policy
}

func cycling(replies ...wait.Observation) *service {
	turn := -1
	return serve(func(time.Duration) wait.Observation {
		turn++
		return replies[turn%len(replies)]
	})
}

// interrupted answers with usual, except from one time until another.
func interrupted(usual wait.Observation, from, until time.Duration, other wait.Observation) *service {
	return serve(func(at time.Duration) wait.Observation {
		if at >= from && at < until {
			return other
		}
		return usual
	})
}

func wantNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("unwanted %q in:\n%s", part, text)
		}
	}
}

func TestGraceClock(t *testing.T) {
	short, long := doubtful("HTTP 401", 2*minute), doubtful("HTTP 403", 15*minute)
	answered := wait.Observation{State: "Creating", Progress: true}
	moved, movedOn := wait.Observation{State: "started", Progress: true}, doubtful("next step: HTTP 401", 2*minute)
	movedOn.Progress = true
	const same, varied = "did not change within its grace of ", "varied, but none showed progress within the grace of "

	for name, c := range map[string]struct {
		service func() *service
		failsAt time.Duration
		says    string
	}{
		"alternating replies":    {func() *service { return cycling(short, long) }, 15 * minute, varied + "15m0s"},
		"some 503s and timeouts": {func() *service { return cycling(short, pending, silence) }, 2 * minute, varied + "2m0s"},
		"pending, just short": {func() *service { return interrupted(short, second, minute, pending) }, 2 * minute,
			varied + "2m0s"},
		"pending for a minute": {func() *service { return interrupted(short, second, 61*second, pending) },
			181 * second, same + "2m0s"},
		"a long outage": {func() *service { return interrupted(short, second, 10*minute, pending) },
			12 * minute, same + "2m0s"},
		"one short-lived reply": {func() *service { return interrupted(long, 4*minute, 241*second, short) },
			15 * minute, varied + "15m0s"},
		"a reply's own grace":       {func() *service { return switching(4*minute, long, short) }, 6 * minute, same + "2m0s"},
		"a longer grace takes over": {func() *service { return switching(minute, short, long) }, 15 * minute, varied + "15m0s"},
		"no grace": {func() *service { return switching(minute, long, doubtful("HTTP 400", 0)) }, minute,
			same + "0s"},
		"a pass": {func() *service { return interrupted(short, minute, 61*second, ready) },
			181 * second, same + "2m0s"},
		"the service's own answer": {func() *service { return interrupted(short, minute, 61*second, answered) },
			181 * second, same + "2m0s"},
		"progress": {func() *service { return interrupted(short, minute, 61*second, moved) },
			181 * second, same + "2m0s"},
		"progress into new doubt": {func() *service { return switching(minute, short, movedOn) }, 3 * minute, same + "2m0s"},
	} {
		virtual(t, name, func(t *testing.T) {
			report := run(t, everySecond(time.Hour, 10*second), wait.CheckFailed, c.failsAt, c.service().check("a"))
			wantText(t, report.Detail(), c.says)
		})
	}
}
