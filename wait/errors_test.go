package wait_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/wait"
)

func TestErrMatchesWhatEndedTheWait(t *testing.T) {
	mine := errors.New("the deploy was called off")
	for name, c := range map[string]struct {
		limit         time.Duration
		seen          wait.Observation
		outcome, says string
		is            []error
	}{
		"the context's deadline": {time.Second, pending, "canceled", mine.Error(), []error{context.DeadlineExceeded, mine}},
		"the policy's timeout":   {time.Hour, pending, "timed out", "1m0s ran out", []error{context.DeadlineExceeded}},
		"a failure":              {time.Hour, wait.Observation{Verdict: wait.Failed, State: "gone"}, "check failed", "gone", nil},
	} {
		virtual(t, name, func(t *testing.T) {
			ctx, cancel := context.WithTimeoutCause(t.Context(), c.limit, mine)
			defer cancel()
			report := wait.Run(ctx, exact(time.Minute, 0), []wait.Check{always(c.seen).check("a")}, nil)
			err := report.Err()
			if fmt.Sprint(report.Outcome) != c.outcome || !strings.Contains(err.Error(), c.says) ||
				errors.Is(err, context.DeadlineExceeded) != (len(c.is) > 0) || errors.Is(err, mine) != (len(c.is) > 1) {
				t.Errorf("%v: %v", report.Outcome, err)
			}
		})
	}
}

func TestNoChecksIsAnErrorAtOnce(t *testing.T) {
	virtual(t, "", func(t *testing.T) {
		report := wait.Run(t.Context(), wait.Policy{}, nil, nil)
		if report.Elapsed != 0 || fmt.Sprint(report.Err()) != "not ready: no check was given" {
			t.Errorf("after %s: %v", report.Elapsed, report.Err())
		}
	})
}

func TestKeysThatDifferInCaseGiveOneVerdict(t *testing.T) {
	states := wait.States{"Up": wait.Ready, "UP": wait.Failed, "ok": wait.Ready, "OK": wait.Ready}
	for range 50 {
		for word, want := range map[string]wait.Verdict{"Up": wait.Ready, "UP": wait.Failed, "up": wait.Pending, "Ok": wait.Ready} {
			if got, _ := states.Lookup(word); got != want {
				t.Fatalf("%q is %s, want %s", word, got, want)
			}
		}
	}
}
