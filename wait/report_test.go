package wait_test

import (
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/wait"
)

func TestRetryAfter(t *testing.T) {
	busy := func(pause time.Duration) wait.Observation {
		return wait.Observation{State: "HTTP 503", RetryAfter: pause}
	}
	virtual(t, "of an hour costs five minutes", func(t *testing.T) {
		run(t, exact(20*minute, 0), wait.Opened, 5*minute, switching(second, busy(time.Hour), ready).check("a"))
	})
	virtual(t, "takes half of the time left, and never less than the backoff", func(t *testing.T) {
		s := always(busy(time.Hour))
		report := run(t, everySecond(32*second, 0), wait.TimedOut, 32*second, s.check("a"))
		wantAsked(t, s, 0, 16*second, 24*second, 28*second, 30*second, 31*second, 32*second)
		wantText(t, report.Detail(), "reply to a, the server asked for a pause of 1h0m0s (Retry-After). It was cut to 16s")
	})
	virtual(t, "that fits is honored in full", func(t *testing.T) {
		s := switching(second, busy(2*minute), pending)
		detail := run(t, exact(10*minute, 0), wait.TimedOut, 10*minute, s.check("a")).Detail()
		if s.asked[1] != 2*minute {
			t.Errorf("asked again at %s", s.asked[1])
		}
		wantText(t, detail, "a pause of 2m0s")
		wantNoText(t, detail, "cut")
	})
	virtual(t, "that is a polling interval is not mentioned", func(t *testing.T) {
		wantNoText(t, run(t, exact(10*minute, 0), wait.TimedOut, 10*minute, always(busy(10*second)).check("a")).Detail(), "pause")
	})
}

func TestMoreTimeIsSuggestedOnlyWhereItCanHelp(t *testing.T) {
	barred := doubtful("firewall", minute)
	barred.Permanent = true
	for name, c := range map[string]struct {
		timeout   time.Duration
		replies   [][]wait.Observation
		says      string
		suggested bool
	}{
		"timeout":                   {minute, [][]wait.Observation{{pending}}, "The timeout of 1m0s ran out.", true},
		"grace":                     {time.Hour, [][]wait.Observation{{denied}}, "grace of 1m0s.", true},
		"permanent, at its grace":   {time.Hour, [][]wait.Observation{{barred}}, "grace of 1m0s.", false},
		"permanent, at the timeout": {minute, [][]wait.Observation{{{State: "off", Permanent: true}}}, "ran out.", false},
		"permanent, then pending":   {second, [][]wait.Observation{{barred, pending}}, "ran out.", false},
		"permanent, then a pass":    {second, [][]wait.Observation{{barred, ready}}, "of the window of", false},
		"another check's":           {time.Hour, [][]wait.Observation{{denied}, {{Permanent: true}}}, "grace of 1m0s.", false},
		"failed": {time.Hour, [][]wait.Observation{{denied, {Verdict: wait.Failed, State: "off"}}},
			"off", false},
	} {
		virtual(t, name, func(t *testing.T) {
			var checks []wait.Check
			for _, replies := range c.replies {
				checks = append(checks, cycling(replies...).check("a"))
			}
			report := wait.Run(t.Context(), everySecond(c.timeout, 10*second), checks, nil)
			detail := report.Detail()
			wantText(t, detail, c.says)
			if (report.WorthRaising() != wait.NoLimit) != c.suggested {
				t.Errorf("want a suggestion: %t, got:\n%s", c.suggested, detail)
			}
		})
	}
}

func TestTargetsAndLikeTimelines(t *testing.T) {
	aimed := func(s *service, name, target string) wait.Check {
		check := s.check(name)
		check.Target = target
		return check
	}
	virtual(t, "a shared target and timeline are printed once", func(t *testing.T) {
		report := run(t, everySecond(3*second, 0), wait.TimedOut, 3*second,
			aimed(always(pending), "a", "https://w.test"), aimed(always(pending), "b", "https://w.test"))
		wantText(t, report.Detail(), "  a, b  0s-3s  HTTP 503 (x4)\n\n  Target: https://w.test\n\nIt is starting.\n\nThe timeout")
	})
	virtual(t, "long names and targets do not widen the table", func(t *testing.T) {
		id := strings.Repeat("/segment", 20)
		report := run(t, everySecond(3*second, 0), wait.TimedOut, 3*second, always(ready).check("dns"),
			aimed(always(pending), "storage[0]", id), aimed(always(pending), "storage[1]", "lake"),
			aimed(always(pending), "storage[2]", "lake"))
		wantText(t, report.Detail(), ""+
			"  dns  ready\n"+
			"  storage[0], storage[1], storage[2]\n"+
			"       0s-3s  HTTP 503 (x4)\n\n"+
			"  Target of storage[0]: "+id+"\n"+
			"  Target of storage[1], storage[2]: lake\n\n")
	})
	virtual(t, "only the same replies at about the same time are joined", func(t *testing.T) {
		dns, other := wait.Observation{State: "DNS"}, pending
		other.Detail = "maintenance"
		report := run(t, everySecond(minute, 0), wait.TimedOut, minute,
			switching(5*second, dns, pending).check("a"), switching(6*second, dns, pending).check("b"),
			switching(40*second, dns, pending).check("c"), switching(5*second, dns, other).check("d"))
		wantText(t, report.Detail(), "  a, b  0s-5s", "\n  c     0s-40s", "\n  d     0s-5s")
	})
}
