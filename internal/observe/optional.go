package observe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/wait"
)

// optionalGrace is how long an optional check's pending replies may hold a gate.
const optionalGrace = 5 * time.Minute

// throttledPace is how often an optional check that passes is asked, once the service has limited requests.
const throttledPace = 20 * time.Second

// Optionals lets the optional checks of one wait delay it, but never fail it.
// The engine does not know of them: to it, a check that is left out passes.
type Optionals struct {
	policy wait.Policy
	grace  time.Duration
	// askUntil leaves time for a whole window without them. A miss after retryUntil leaves too little for the pause that follows it.
	askUntil, retryUntil time.Time

	checks []*optional

	mu sync.Mutex
	// waitingFor has the required reading checks that are not passing.
	waitingFor map[string]bool
	// throttled says that the service has limited requests, whose quota the required checks need more.
	throttled bool
}

// optional is what is known of one optional check.
type optional struct {
	name string
	// pass and miss are the latest of each. A refusal is a pass.
	pass, miss         wait.Observation
	passedAt, missedAt time.Time
	// held is how long it has kept the gate shut while the required checks passed. heldSince is zero while it does not.
	held, grace time.Duration
	heldSince   time.Time
	givenUp     bool
}

// NewOptionals is for a wait that starts now.
func NewOptionals(checks []Check, policy wait.Policy, rules RuleSet) *Optionals {
	now, room := time.Now(), policy.Timeout-policy.StableFor
	retries := room - 2*policy.MaxInterval
	o := &Optionals{policy: policy, grace: optionalGrace, waitingFor: map[string]bool{},
		askUntil: now.Add(max(retries-policy.StableFor, room/2)), retryUntil: now.Add(retries)}
	if rules.Grace != nil {
		o.grace = *rules.Grace
	}
	for _, check := range checks {
		if check.Optional {
			o.checks = append(o.checks, &optional{name: check.Name})
		} else if !check.Writes { // A write does not run while an optional check misses.
			o.waitingFor[check.Name] = true
		}
	}
	return o
}

func (o *Optionals) find(check Check) *optional {
	return o.checks[slices.IndexFunc(o.checks, func(known *optional) bool { return known.name == check.Name })]
}

// StandIn is the pass of an optional check that is not to be asked now.
func (o *Optionals) StandIn(check Check) (seen wait.Observation, ok bool) {
	if !check.Optional {
		return seen, false
	}
	return o.standIn(o.find(check))
}

// Limit ends an optional check's attempt in time for a window without it.
func (o *Optionals) Limit(ctx context.Context, check Check) (context.Context, context.CancelFunc) {
	if !check.Optional {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, o.askUntil)
}

// Soften takes note of every check's observation, and turns an optional one's into a pass, or a miss that cannot end the wait.
func (o *Optionals) Soften(check Check, seen wait.Observation) wait.Observation {
	if !check.Optional {
		o.noteRequired(check, seen)
		return seen
	}
	state := o.find(check)
	// A slow reply that was cut off says nothing against the earlier ones.
	if cutOff := !time.Now().Before(o.askUntil); !cutOff || !o.hasAnswered(state) {
		seen = o.record(state, seen, time.Now())
	}
	if last, ok := o.standIn(state); ok {
		return last
	}
	return seen
}

func (o *Optionals) noteRequired(check Check, seen wait.Observation) {
	if check.Writes {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.throttled = o.throttled || IsThrottled(seen)
	if seen.Verdict == wait.Ready {
		delete(o.waitingFor, check.Name)
	} else {
		o.waitingFor[check.Name] = true
	}
}

func (o *Optionals) hasAnswered(check *optional) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return !check.passedAt.IsZero() || !check.missedAt.IsZero()
}

func (o *Optionals) standIn(check *optional) (seen wait.Observation, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	late := !time.Now().Before(o.askUntil)
	if check.givenUp = check.givenUp || (late && !check.steady(o.policy.StableFor)); check.givenUp {
		return wait.Observation{Verdict: wait.Ready, State: "left out: not ready in time"}, true
	}
	resting := o.throttled && check.steady(o.policy.StableFor) && time.Since(check.passedAt) < throttledPace
	return check.pass, late || resting
}

// steady says that it has passed, and that no miss is more recent than a window.
func (c *optional) steady(window time.Duration) bool {
	return c.passedAt.After(c.missedAt.Add(window))
}

// record returns the observation as a pass, or as a miss that cannot end the wait.
func (o *Optionals) record(check *optional, seen wait.Observation, now time.Time) wait.Observation {
	o.mu.Lock()
	defer o.mu.Unlock()
	if seen.Evidence.Exemption != "" && !check.passedAt.IsZero() && check.pass.Evidence.Exemption == "" {
		seen.Verdict = wait.Pending // It has served this caller, so the refusal is not normal.
	}
	o.throttled = o.throttled || IsThrottled(seen)
	switch {
	case IsThrottled(seen) && check.steady(o.policy.StableFor):
		check.passedAt = now // This says nothing of the API, so its pass stands.
	case seen.Verdict != wait.Ready:
		check.miss, check.missedAt = seen, now
	default:
		if seen.Evidence.Exemption != "" {
			seen.State, seen.Detail = "left out: "+seen.Evidence.Exemption, seen.StateAndDetail()
		}
		check.pass, check.passedAt = seen, now
	}

	alone := len(o.waitingFor) == 0
	if alone && !check.heldSince.IsZero() {
		check.held += now.Sub(check.heldSince)
	}
	if check.heldSince = (time.Time{}); alone && !check.steady(o.policy.StableFor) {
		check.heldSince = now
	}

	switch seen.Verdict {
	case wait.Ready:
		return seen
	case wait.Failed:
		check.givenUp = true
	case wait.Doubtful:
		check.grace = max(check.grace, seen.Grace)
	case wait.Pending:
		check.grace = max(check.grace, o.grace)
	}
	check.givenUp = check.givenUp || now.After(o.retryUntil) || (alone && check.held >= check.grace)
	seen.Throttled = IsThrottled(seen)
	seen.Verdict, seen.Permanent, seen.RetryAfter = wait.Pending, false, min(seen.RetryAfter, o.askUntil.Sub(now))
	return seen
}

// Has says whether the named check is optional.
func (o *Optionals) Has(name string) bool {
	return slices.ContainsFunc(o.checks, func(check *optional) bool { return check.name == name })
}

// LeftOut is for a wait that has opened. It gives a sentence that is fit to save, or none,
// and a warning for each check that was given up.
func (o *Optionals) LeftOut() (sentence string, warnings []message.Warning) {
	var names []string
	for _, check := range o.checks {
		switch {
		case check.givenUp:
			names = append(names, check.name+" (not ready in time)")
			warnings = append(warnings, check.warning())
		case check.pass.Evidence.Exemption != "":
			names = append(names, fmt.Sprintf("%s (%s)", check.name, check.pass.Evidence.Exemption))
		}
	}
	if len(names) == 0 {
		return "", nil
	}
	return "Left out " + strings.Join(names, ", ") + ".", warnings
}

func (c *optional) warning() message.Warning {
	cause := "The timeout left no time to ask again."
	if !c.missedAt.IsZero() {
		cause = "Its last miss was: " + strings.TrimSuffix(c.miss.StateAndDetail(), ".") + "."
	}
	return message.Warning{Summary: "The gate opened without " + c.name, Detail: message.Format(
		"This default check did not keep passing in time, so resources that use its API may fail. %s "+
			"Set ${checks} with it to require it, or without it to skip it.", cause)}
}
