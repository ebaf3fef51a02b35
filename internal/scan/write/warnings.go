package write

import (
	"fmt"
	"strings"
)

// asCode ends a warning with lines that are not to be folded. Each begins with a tab.
func asCode(lines string) string {
	return "\n\t" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", "\n\t")
}

func (m *target) warnings(changes []change) (warnings []string) {
	warn := func(format string, values ...any) { warnings = append(warnings, fmt.Sprintf(format, values...)) }
	if m.isChild() && m.sources["readiness"] == "" {
		warn("The callers of the module in %s will need the provider %s, and must run init again.",
			m.Dir, providerSource)
	}
	if _, warning := m.versions(); warning != "" {
		warn("%s", warning)
	}
	for _, input := range inputsOf(changes) {
		warn("The module in %s has the new required variable %s. The calls in sight now set it. "+
			"Any other caller must set it too, and so must the module's own tests.", m.Dir, input.Name)
	}
	for _, c := range changes {
		for _, warning := range c.warnings() {
			warn("%s in %s %s", c.address(), m.Dir, warning)
		}
	}
	return warnings
}

// warnings are sentences that lack their subject, the gate.
func (c change) warnings() (warnings []string) {
	if c.fixedTriggers && len(c.Proposal.Triggers) > 0 {
		warnings = append(warnings, "gains no triggers, since others read the whole map. "+
			"Check that they change when what it guards is replaced.")
	}
	if c.Proposal.OnDestroy && !c.keepsSleep {
		warnings = append(warnings, "takes over a wait on destroy. Apply the move before you destroy.")
	} else if c.Proposal.OnDestroy {
		warnings = append(warnings, "takes over a wait on destroy. Apply it before you destroy. "+
			"A sleep that is already in state still waits its old time too.")
	}
	if lifecycleArgument(c.Block.Block, "replace_triggered_by") != nil {
		warnings = append(warnings, "has replace_triggered_by. If it or anything that depends on it has "+
			"create_before_destroy, a gate that fails is not tried again. Put those ids in triggers instead.")
	}
	return warnings
}
