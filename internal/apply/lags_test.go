package apply

import (
	"io"
	"testing"
	"time"

	"terraform-provider-readiness/internal/apply/plan"
	"terraform-provider-readiness/internal/testenv"
)

func failedAt(end time.Time, action string, errors ...diagnostic) *attempt {
	return &attempt{ended: end, errors: errors, ledger: plan.Ledger{Open: map[plan.Step]int{{Address: "x.a", Action: action}: 1}}}
}

func TestPausesStayShortUntilPatienceEnds(t *testing.T) {
	r := &run{Request: Request{Timeout: time.Hour, Err: io.Discard}, done: map[string]int{plan.Create: 1}}
	start := time.Now()
	for now := start; ; {
		next, err := r.nextTry(failedAt(now, plan.Create, diagnostic{Address: "x.a", Summary: "the widget said no"}), nil)
		if err != nil {
			testenv.Contains(t, err.Error(), "no longer taken for a lag")
			testenv.Equal(t, now.Sub(start), 2*time.Minute)
			return
		}
		testenv.AtLeast(t, next.Sub(now), time.Nanosecond)
		testenv.AtLeast(t, max(time.Second, now.Sub(start)/6), next.Sub(now))
		now = next
	}
}

func TestEachErrorNeedsAStepAndEachStepAnError(t *testing.T) {
	busy, unsaved := diagnostic{Summary: "in use"}, diagnostic{Summary: "Failed to save state"}
	for refusal, a := range map[string]*attempt{
		"cannot be matched":        failedAt(time.Time{}, plan.Delete, busy, unsaved),
		"waiting will not clear":   failedAt(time.Time{}, plan.Create, diagnostic{Address: "x.a"}, unsaved),
		"not known how its create": failedAt(time.Time{}, plan.Create, busy),
	} {
		_, err := a.failures()
		if err == nil {
			t.Fatalf("no refusal, want %q", refusal)
		}
		testenv.Contains(t, err.Error(), refusal)
	}
}
