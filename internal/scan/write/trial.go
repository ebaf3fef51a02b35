package write

import (
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
	"terraform-provider-readiness/internal/scan/module"
)

// trialMargin is how much longer than the sleep a trial may wait.
const trialMargin = 5 * time.Minute

// definition is nil for a type that is no gate.
func (c change) definition() *gate.Definition {
	for _, d := range all.Definitions {
		if "readiness_"+d.Name == c.Gate {
			return d
		}
	}
	return nil
}

// duration names the sleep's argument that the gate takes over.
func (c change) duration() string {
	if c.Proposal.OnDestroy {
		return "destroy_duration"
	}
	return "create_duration"
}

// minWait is the sleep's own expression. It is empty if the gate needs none, or the sleep does not wait then.
func (c change) minWait() string {
	switch text := c.Block.Text(c.Block.Attribute(c.duration())); {
	case !c.isTrial && !c.Proposal.Indirect || text == "null":
		return ""
	case !isSleep(c.Block) && c.CreateSeconds != nil:
		return quoted(config.FormatDuration(time.Duration(*c.CreateSeconds * float64(time.Second))))
	default:
		return text
	}
}

// timingObstacle says why the gate cannot keep the sleep's length.
func (c change) timingObstacle() string {
	if d := c.definition(); (c.isTrial || c.Proposal.Indirect) && (d == nil || d.NoTrial) {
		return "A " + c.Gate + " has no min_wait, so it could open sooner than the sleep."
	}
	if text, known := module.Constant(c.Block.Attribute(c.duration())); known && c.minWait() != "" {
		if _, err := config.Duration(text); err != nil {
			return "Its " + c.duration() + " cannot be a min_wait: " + err.Error() + "."
		}
	}
	return ""
}

// arguments is the proposal's body with the timing of a trial or of an indirect check, which overrules its own.
func (c change) arguments() string {
	text, timing := strings.TrimSpace(c.Proposal.Body)+"\n", ""
	body, err := parse(text, "the gate")
	if err != nil {
		return text
	}
	var dropped []splice
	set := func(name, value string) {
		timing += name + " = " + value + "\n"
		if own := body.Attributes[name]; own != nil {
			dropped = append(dropped, replacing(own.Range(), ""))
		}
	}
	if minWait := c.minWait(); minWait != "" {
		set("min_wait", minWait)
	}
	if c.isTrial {
		set("on_failure", `"warn"`)
		if own := nested(body, "timeouts"); own != nil {
			dropped = append(dropped, replacing(own.Range(), ""))
		}
		timing = "# A trial: it never opens sooner than the sleep did, and only warns if it fails.\n" + timing +
			"\ntimeouts {\n" + c.timeout(body) + "\n}"
	} else if timing != "" {
		timing = "# The check is indirect, so the gate waits at least as long as the sleep did.\n" + timing
	}
	return strings.TrimSpace(spliced(text, dropped...)) + "\n\n" + timing
}

// timeout is the argument that ends a trial a few minutes after the sleep would have ended.
func (c change) timeout(body *hclsyntax.Body) string {
	margin, argument := trialMargin, "create = "
	if c.Proposal.OnDestroy {
		argument = "delete = "
	}
	if window := body.Attributes["stable_for"]; window != nil {
		text, _ := module.Constant(window.Expr)
		length, _ := config.Duration(text) // An unknown one adds nothing.
		margin += length
	}
	expression, minWait := c.Block.Attribute(c.duration()), c.minWait()
	if text, known := module.Constant(expression); known || minWait == "" {
		length, _ := config.Duration(text) // It is zero if the sleep has none.
		return argument + quoted(config.FormatDuration((length + margin).Round(time.Second)))
	}

	// A caller can change the value, so the sum is left to the gate, which reads "5m30s" as it reads "330s".
	rest := "${" + minWait + `}"`
	switch _, isTemplate := expression.(*hclsyntax.TemplateExpr); {
	case isTemplate && strings.HasPrefix(minWait, `"`):
		rest = minWait[1:]
	case !slices.ContainsFunc(durations, func(name string) bool { return c.Block.Attribute(name) == nil }):
		// Only a sleep with two durations lets one be null.
		rest = "${coalesce(" + minWait + `, "0s")}"`
	}
	return "# The parts of a duration add up.\n" + argument + `"` + config.FormatDuration(margin) + rest
}
