package observe_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestRules(t *testing.T) {
	denied := wait.Observation{Verdict: wait.Doubtful, Grace: time.Minute,
		Evidence: wait.Evidence{Status: 403, Code: "DENIED", Text: "not yet"}}
	passed := wait.Observation{Verdict: wait.Ready, Evidence: wait.Evidence{Status: 200, Text: "maintenance"}}
	for name, c := range map[string]struct {
		rules []observe.Rule
		seen  wait.Observation
		want  wait.Verdict
		grace time.Duration
	}{
		"grace replaces the built-in one": {nil, denied, wait.Doubtful, time.Hour},
		"but not a rule's own": {[]observe.Rule{{ErrorCode: "denied", Verdict: wait.Doubtful,
			Grace: time.Second}}, denied, wait.Doubtful, time.Second},
		"the first match wins": {[]observe.Rule{{Statuses: []int{401, 403}, Verdict: wait.Ready},
			{Statuses: []int{403}, Verdict: wait.Failed}}, denied, wait.Ready, 0},
		"all matchers must match": {[]observe.Rule{{Statuses: []int{403}, Message: regexp.MustCompile("never"),
			Verdict: wait.Ready}}, denied, wait.Doubtful, time.Hour},
		"another check's rule": {[]observe.Rule{{Check: "stor", Statuses: []int{403}, Verdict: wait.Ready}},
			denied, wait.Doubtful, time.Hour},
		"a family of checks": {[]observe.Rule{{Check: "storage", Verdict: wait.Failed}}, denied, wait.Failed, 0},
		"a check alone spares a pass": {[]observe.Rule{{Check: "storage", Verdict: wait.Failed}}, passed, wait.Ready,
			time.Hour},
		"a pass can be overruled": {[]observe.Rule{{Message: regexp.MustCompile("maint")}}, passed, wait.Pending, 0},
		"sign-in is never made ready": {[]observe.Rule{{Statuses: []int{403}, Verdict: wait.Ready}},
			denied.Preliminary("sign-in"), wait.Doubtful, time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			reading := observe.RuleSet{Rules: c.rules, Grace: new(time.Hour)}
			seen := reading.Apply("storage[0]", c.seen)
			testenv.Equal(t, seen.Verdict, c.want)
			testenv.Equal(t, seen.Grace, c.grace)
		})
	}
}

func TestASuccessStatusEndsDoubt(t *testing.T) {
	for status, want := range map[int]bool{200: true, 202: true, 503: false, 0: false} {
		seen := observe.ForEngine(wait.Observation{Evidence: wait.Evidence{Status: status}}, message.HCL, strings.Clone)
		if seen.Progress != want {
			t.Errorf("a pending %d: progress is %t", status, seen.Progress)
		}
	}
}
