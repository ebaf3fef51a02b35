package observe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/wait"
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

// RuleSet is the user's rules, which every observation passes through on its way to the engine.
type RuleSet struct {
	Rules []Rule
	// Grace, if set, replaces each built-in grace period.
	Grace *time.Duration
}

// Apply gives the observation the verdict of the first rule that matches.
func (r RuleSet) Apply(check string, seen wait.Observation) wait.Observation {
	if seen.Evidence.Final {
		return seen
	}
	i := slices.IndexFunc(r.Rules, func(rule Rule) bool { return rule.matches(check, seen) })
	if i >= 0 {
		rule := r.Rules[i]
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
