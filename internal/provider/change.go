package provider

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// change is what a new configuration means for a resource that is in state.
type change struct {
	// waits is false for an update that makes no request and keeps the results.
	waits bool
	// replacedBy names the attribute that forces a replacement, if one does.
	replacedBy string
}

// changeJudge is a gate with its own view of some changes.
type changeJudge interface {
	judgeChange(usual change, prior arg) change
}

var timingArguments = []string{"stable_for", "polling", "grace", "timeouts"}

// decide is the one place that reads a change, so that plan and apply cannot disagree.
func (s spec) decide(prior, config arg) change {
	if s.kind.movable && justMoved(prior) {
		return change{waits: true} // It adopts whatever triggers it is given.
	}
	var usual change
	for name, attribute := range s.kind.schema().Attributes {
		if attribute.IsComputed() || slices.Contains(timingArguments, name) || same(prior.field(name), config.field(name)) {
			continue
		}
		if name != "triggers" {
			usual.waits = usual.waits || !attribute.IsWriteOnly()
		} else if !prior.field(name).empty() || !config.field(name).empty() {
			usual.replacedBy = name
		}
	}
	if judge, hasView := s.gate.(changeJudge); hasView {
		return judge.judgeChange(usual, prior)
	}
	return usual
}

// same is false while either value is unknown. It ignores write-only values, which state does not have.
func same(a, b arg) bool {
	left, right := withoutSecrets(a.value), withoutSecrets(b.value)
	if left.IsNull() || right.IsNull() {
		return left.IsNull() == right.IsNull()
	}
	return left.IsFullyKnown() && right.IsFullyKnown() && left.Equal(right)
}

func withoutSecrets(value tftypes.Value) tftypes.Value {
	// The callback never fails, and keeps each type.
	cleared, _ := tftypes.Transform(value, func(at *tftypes.AttributePath, inner tftypes.Value) (tftypes.Value, error) {
		if name, isAttribute := at.LastStep().(tftypes.AttributeName); isAttribute && strings.HasSuffix(string(name), "_wo") {
			return tftypes.NewValue(inner.Type(), nil), nil
		}
		return inner, nil
	})
	return cleared
}
