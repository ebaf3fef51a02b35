package gate

import (
	"regexp"
	"slices"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

var verdicts = map[string]wait.Verdict{"pending": wait.Pending, "ready": wait.Ready, "failed": wait.Failed}

// rules is the common arguments that override how replies are judged.
type rules struct {
	grace duration
	list  config.List[rule]
}

type rule struct {
	check, errorCode config.Value[string]
	statuses         config.List[int]
	message          config.Value[*regexp.Regexp]
	verdict          config.Value[wait.Verdict]
	grace            duration
}

func (r *rules) arguments() []config.Argument {
	return []config.Argument{
		config.String(&r.grace, "grace", config.Duration,
			"Replaces every built-in grace period: the time for which a doubtful reply, "+
				"such as a 401, counts as pending. `0s` fails on the first one.").Changing(config.HowToDelete),
		config.Blocks(&r.list, "rules", (*rule).arguments,
			"Your own verdicts on replies, tried in order before the built-in ones. "+
				"All matchers that a rule gives must match, and it needs one."),
	}
}

func (r *rule) arguments() []config.Argument {
	return []config.Argument{
		config.String(&r.check, "check", config.NonBlank,
			"Only this check. Alone, it matches each reply of that check that is not ready."),
		config.Ints(&r.statuses, "status", config.HTTPStatus, "Any of these HTTP statuses.").NonEmpty(),
		config.String(&r.errorCode, "error_code", config.NonBlank, "The service's own error code."),
		config.String(&r.message, "message_regex", config.Regexp,
			"Matches the error message, the network error, or else the body."),
		config.String(&r.verdict, "verdict", config.KeyOf(verdicts),
			"`pending`, `ready` or `failed`. No rule makes a failed sign-in ready.").Required(),
		config.String(&r.grace, "grace", config.Duration, "With `pending`: fail once the same reply has lasted this long."),
	}
}

// validate compares each rule's check with checkNames, which is empty while they are not known.
func (r *rules) validate(checkNames []string) {
	for _, entry := range r.list.Items {
		given := entry.Get()
		parsed, err := given.parse(checkNames)
		switch {
		case err != nil:
			given.check.Errorf("%v", err)
		case given.grace.IsKnown() && given.verdict.Get() != wait.Pending:
			given.grace.Errorf(`it goes only with verdict = "pending"`)
		case entry.HasUnknown() || entry.IsInvalid():
		case !parsed.ReadsReply() && (parsed.Check == "" || parsed.Verdict == wait.Ready):
			entry.Errorf("it would match every reply. Add status, error_code or message_regex")
		}
	}
}

func (r rule) parse(checkNames []string) (parsed observe.Rule, err error) {
	parsed = observe.Rule{Check: r.check.Get(), Statuses: r.statuses.Values(), ErrorCode: r.errorCode.Get(),
		Message: r.message.Get(), Verdict: r.verdict.Get()}
	if r.grace.IsKnown() {
		parsed.Verdict, parsed.Grace = wait.Doubtful, r.grace.Get()
	}
	named := func(name string) bool { return observe.CheckMatches(parsed.Check, name) }
	if parsed.Check != "" && len(checkNames) > 0 && !slices.ContainsFunc(checkNames, named) {
		parsed.Check, err = config.OneOf(checkNames...)(parsed.Check)
	}
	return parsed, err
}

func (c *Config) ruleSet() observe.RuleSet {
	set := observe.RuleSet{Grace: c.rules.grace.Pointer()}
	for _, given := range c.rules.list.Values() {
		parsed, _ := given.parse(c.Spec.CheckNames()) // validate reported the error.
		set.Rules = append(set.Rules, parsed)
	}
	return set
}
