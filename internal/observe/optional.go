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

	mu     sync.Mutex
	checks []*optional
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
func NewOptionals(policy wait.Policy, rules RuleSet) *Optionals {
	now, room := time.Now(), policy.Timeout-policy.StableFor
	retries := room - 2*policy.MaxInterval
	o := &Optionals{policy: policy, grace: optionalGrace, waitingFor: map[string]bool{},
		askUntil: now.Add(max(retries-policy.StableFor, room/2)), retryUntil: now.Add(retries)}
	if rules.Grace != nil {
		o.grace = *rules.Grace
	}
	return o
}

// Around wraps the probe of each check of the wait, optional or not. The user's rules must be inside it.
func (o *Optionals) Around(check Check, probe wait.Probe) wait.Probe {
	switch {
	case check.Optional:
		state := &optional{name: check.Name}
		o.checks = append(o.checks, state)
		return func(ctx context.Context) wait.Observation { return o.attempt(ctx, state, probe) }
	case check.Writes: // It does not run while an optional check misses.
		return probe
	}
	o.waitingFor[check.Name] = true
	return func(ctx context.Context) wait.Observation {
		seen := probe(ctx)
		o.mu.Lock()
		defer o.mu.Unlock()
		o.throttled = o.throttled || IsThrottled(seen)
		if seen.Verdict == wait.Ready {
			delete(o.waitingFor, check.Name)
		} else {
			o.waitingFor[check.Name] = true
		}
		return seen
	}
}

func (o *Optionals) attempt(ctx context.Context, check *optional, probe wait.Probe) wait.Observation {
	if seen, ok := o.standIn(check); ok {
		return seen
	}
	ctx, cancel := context.WithDeadline(ctx, o.askUntil)
	defer cancel()
	seen := probe(ctx)
	// A slow reply that was cut off says nothing against the earlier ones.
	if cutOff := !time.Now().Before(o.askUntil); !cutOff || !o.hasAnswered(check) {
		seen = o.record(check, seen, time.Now())
	}
	if last, ok := o.standIn(check); ok {
		return last
	}
	return seen
}

func (o *Optionals) hasAnswered(check *optional) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return !check.passedAt.IsZero() || !check.missedAt.IsZero()
}

// standIn is the pass of a check that is not to be asked now.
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
