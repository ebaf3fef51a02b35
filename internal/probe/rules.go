package probe

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/wait"
)

// Rule is the user's own verdict on a reply. Every matcher that is set must match.
type Rule struct {
	Check     string
	Statuses  []int
	ErrorCode string
	Message   *regexp.Regexp
	Verdict   wait.Verdict
	Grace     time.Duration
}

// ReadsReply says whether the rule looks at the reply, and not only at the name of the check.
func (r Rule) ReadsReply() bool { return len(r.Statuses) > 0 || r.ErrorCode != "" || r.Message != nil }

// CheckMatches says whether a rule's check is the named one, or its family, as "storage" is of "storage[0]".
func CheckMatches(ruleCheck, name string) bool {
	return ruleCheck == name || strings.HasPrefix(name, ruleCheck+"[")
}

func (r Rule) hasCode(code string) bool { return strings.EqualFold(r.ErrorCode, code) }

func (r Rule) matches(check string, seen wait.Observation) bool {
	evidence := seen.Evidence
	switch {
	case r.Check != "" && !CheckMatches(r.Check, check),
		r.Verdict == wait.Ready && evidence.Preliminary,
		!r.ReadsReply() && seen.Verdict == wait.Ready,
		len(r.Statuses) > 0 && !slices.Contains(r.Statuses, evidence.Status),
		r.ErrorCode != "" && !slices.ContainsFunc(append([]string{evidence.Code}, evidence.InnerCodes...), r.hasCode):
		return false
	}
	return r.Message == nil || r.Message.MatchString(evidence.Text)
}

// RuleSet is what every observation passes through on its way to the engine: the user's rules, then redaction.
type RuleSet struct {
	Rules []Rule
	// Grace, if set, replaces each built-in grace period.
	Grace   *time.Duration
	Secrets *Redactor
}

// Wrap returns the checks with the rules and redaction applied. A large reply keeps its turn until then, since rules read it too.
func (r RuleSet) Wrap(checks []wait.Check) []wait.Check {
	wrapped := slices.Clone(checks)
	for i, check := range checks {
		wrapped[i].Target = r.Secrets.Clean(check.Target)
		passing := false
		wrapped[i].Probe = func(ctx context.Context) wait.Observation {
			ctx, end := beginAttempt(ctx, passing)
			defer end()
			seen := r.Apply(check.Name, check.Probe(ctx))
			passing = seen.Verdict == wait.Ready
			return r.redact(WithoutBody(seen))
		}
	}
	return wrapped
}

// Apply gives the observation the verdict of the first rule that matches. A second call changes nothing.
func (r RuleSet) Apply(check string, seen wait.Observation) wait.Observation {
	if seen.Ruled {
		return seen
	}
	seen.Ruled = true
	for i, rule := range r.Rules {
		if !rule.matches(check, seen) {
			continue
		}
		if seen.State == "" {
			seen.State = "passing reply"
		}
		seen.State += fmt.Sprintf(" (rules[%d])", i)
		seen.Verdict, seen.Grace, seen.TimedOut = rule.Verdict, rule.Grace, false
		return seen
	}
	if r.Grace != nil {
		seen.Grace = *r.Grace
	}
	return seen
}

func (r RuleSet) redact(seen wait.Observation) wait.Observation {
	seen.State, seen.Detail, seen.Hint = r.Secrets.Clean(seen.State), r.Secrets.Clean(seen.Detail), r.Secrets.Clean(seen.Hint)
	seen.Warning, seen.Items = r.Secrets.Clean(seen.Warning), slices.Clone(seen.Items)
	for i, item := range seen.Items {
		seen.Items[i] = r.Secrets.Clean(item)
	}
	return seen
}
