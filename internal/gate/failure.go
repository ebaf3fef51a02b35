package gate

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/wait"
)

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

func (c *Config) headline(op Operation) string {
	if op == Delete {
		return c.Definition.NotDestroyed
	}
	return c.Definition.NotReady
}

func (c *Config) cannotStart(op Operation, env *Environment, err error) Message {
	return Message{c.headline(op) + ": cannot start waiting", env.Show(message.Sentence(message.Of(err)))}
}

// failure is what went wrong, and nil if the gate opened or was skipped.
func (r *run) failure() *Message {
	switch outcome := r.report.Outcome; {
	case outcome == wait.Opened, r.skipped && outcome != wait.Canceled:
		return nil
	case r.startErr != nil:
		return new(r.cannotStart(r.op, r.env, r.startErr))
	}
	return &Message{r.headline(r.op) + r.ending(),
		paragraphs(strings.TrimRight(r.report.Detail()+" "+r.env.Show(r.moreTime()), " "), r.env.Show(r.completion.Advice),
			r.credentials())}
}

func (r *run) ending() string {
	if r.report.Outcome == wait.Canceled {
		return ": canceled after " + wait.Round(r.report.Elapsed).String()
	}
	return " after " + wait.Round(r.report.Elapsed).String()
}

// asError adds the ways to go on.
func (r *run) asError(failure Message) Message {
	var onDestroy, offer string
	if r.op == Delete && r.Lifecycle() == WaitsOnDestroy {
		if onDestroy = skipDrainAdvice; r.form != AsCommand {
			onDestroy = resumeAdvice + " " + skipDrainAdvice
		}
	}
	if !r.skipped {
		offer = r.skipOffer(r.env, r.blamedTarget())
	}
	return Message{failure.Summary, paragraphs(failure.Detail, onDestroy, offer)}
}

// asWarning names the gate or its target in the headline, since Terraform shows only one of the warnings that share a headline.
func (r *run) asWarning(failure Message) Message {
	if target := r.env.Secrets.Clean(r.name.Or(r.blamedTarget())); target != "" {
		failure.Summary += " (" + target + ")"
	}
	if r.isTrial() {
		failure.Detail = paragraphs(failure.Detail, r.env.Show("This is only a warning, because ${trial_for} makes the gate a trial."))
		return failure
	}
	failure.Detail = paragraphs(failure.Detail, r.env.Show(`This is only a warning, because of ${on_failure = "warn"}.`),
		r.skipOffer(r.env, r.blamedTarget()))
	return failure
}

// blamedTarget is the gate's first target, unless it has several checks. Then it is the longest that the culprit names.
func (r *run) blamedTarget() (blamed string) {
	timeline, _ := r.report.Culprit()
	targets := r.targets()
	for _, target := range targets {
		if len(r.report.Timelines) > 1 && len(target) > len(blamed) && strings.Contains(timeline.Target, r.env.Secrets.Clean(target)) {
			blamed = target
		}
	}
	return cmp.Or(append([]string{blamed}, targets...)...)
}

// moreTime is the advice to raise a limit, where that can help.
func (r *run) moreTime() (advice message.Text) {
	switch r.report.WorthRaising() {
	case wait.GraceLimit:
		advice = "If it only needs longer, raise ${grace} or add a rule to ${rules}."
	case wait.TimeoutLimit:
		advice = "If it only needs longer, raise " + r.TimeoutArgument(r.op) + "."
	case wait.NoLimit:
		return ""
	}
	if r.op == Delete && r.form == AsResource {
		advice += " A destroy reads that from state, so the change has no effect until you apply it, " +
			"with -target on this resource if need be."
	}
	return advice
}
