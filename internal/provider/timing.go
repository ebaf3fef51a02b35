package provider

import (
	"cmp"
	"slices"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

// operation is a name in the timeouts block.
type operation string

const (
	onCreate operation = "create"
	onUpdate operation = "update"
	onDelete operation = "delete"
	onInvoke operation = "invoke"
)

// timing is what the arguments common to all gates say.
type timing struct {
	policies map[operation]wait.Policy
	reading  probe.Reading
}

func (k kind) readTiming(config arg, checkNames []string) timing {
	policy := readPolling(config.field("polling"), wait.DefaultPolicy(k.timeout, k.stableFor))
	stableFor := config.field("stable_for")
	if stableFor.given() {
		policy.StableFor = parse(stableFor, duration)
	}

	t := timing{policies: map[operation]wait.Policy{}}
	operations := []operation{onCreate, onUpdate, onDelete}
	if k.invoked {
		operations = []operation{onInvoke}
	}
	for _, op := range operations {
		timeout, own := config.field("timeouts").field(string(op)), policy
		if (op == onUpdate || op == onInvoke) && !timeout.given() {
			timeout = config.field("timeouts").field(string(onCreate))
		}
		own.Timeout = cmp.Or(parse(timeout, positiveDuration), k.timeout)
		if (op == onDelete) != k.guardsDestroy {
			own.StableFor = 0
		}
		if !timeout.unknown() && own.StableFor >= own.Timeout {
			blamed := timeout
			if stableFor.given() {
				blamed = stableFor
			}
			blamed.refuse("stable_for (%s) is not below the time-out (%s), so the gate could never open. "+
				"Lower stable_for or raise %s", brief(own.StableFor), brief(own.Timeout), timeout.path)
		}
		t.policies[op] = own
	}

	if grace := config.field("grace"); grace.present() {
		t.reading.Grace = new(parse(grace, duration))
	}
	for _, rule := range config.field("rules").items() {
		t.reading.Rules = append(t.reading.Rules, readRule(rule, checkNames))
	}
	return t
}

func readPolling(polling arg, policy wait.Policy) wait.Policy {
	shortest := parse(polling.field("min_interval"), positiveDuration)
	longest := parse(polling.field("max_interval"), positiveDuration)
	if longest > 0 && shortest > longest {
		polling.field("min_interval").refuse("it is longer than max_interval. Lower it, or raise max_interval")
	}
	// A default gives way to the one that the user set.
	policy.MaxInterval = cmp.Or(longest, max(policy.MaxInterval, shortest))
	policy.MinInterval = cmp.Or(shortest, min(policy.MinInterval, policy.MaxInterval))
	policy.AttemptTimeout = cmp.Or(parse(polling.field("attempt_timeout"), positiveDuration), policy.AttemptTimeout)
	return policy
}

var verdicts = map[string]wait.Verdict{"pending": wait.Pending, "ready": wait.Ready, "failed": wait.Failed}

// readRule checks the rule's check against checkNames, unless those are not known yet.
func readRule(config arg, checkNames []string) probe.Rule {
	faults := config.diags.ErrorsCount()
	rule := probe.Rule{
		Check:     parse(config.field("check"), filled),
		Statuses:  statusCodes(config.field("status")),
		ErrorCode: parse(config.field("error_code"), filled),
		Message:   parse(config.field("message_regex"), regex),
		Verdict:   verdicts[parse(config.needed("verdict"), oneOf(sortedKeys(verdicts)...))],
	}
	named := func(name string) bool { return probe.CheckMatches(rule.Check, name) }
	if rule.Check != "" && len(checkNames) > 0 && !slices.ContainsFunc(checkNames, named) {
		rule.Check = parse(config.field("check"), oneOf(checkNames...))
	}
	if grace := config.field("grace"); grace.present() {
		if rule.Verdict != wait.Pending {
			grace.refuse(`it goes only with verdict = "pending"`)
		}
		rule.Verdict, rule.Grace = wait.Doubtful, parse(grace, duration)
	}
	readable := config.present() && config.fullyKnown() && config.diags.ErrorsCount() == faults
	if readable && !rule.ReadsReply() && (rule.Check == "" || rule.Verdict == wait.Ready) {
		config.refuse("it would match every reply. Add status, error_code or message_regex")
	}
	return rule
}
