package write

import (
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"terraform-provider-readiness/internal/scan/advice"
)

const commentWidth = 74

// Draft is the code that would take a wait's place, formatted, for a person to finish, with its warnings as comments.
// It is empty if no gate is proposed. It reads only the module's index, so its cost does not grow with the module.
func (o Options) Draft(w *advice.Wait) string {
	if w.Proposal == nil || w.Block == nil || len(w.Block.Labels) != 2 {
		return ""
	}
	c := change{Wait: w, name: freeName(w), keepsSleep: true, isTrial: o.Trial && isSleep(w.Block)}
	if isSleep(w.Block) {
		// A use that stops the rewrite may come before one that rules out a move.
		c.keepsSleep = mustStay(w)
		if c.checkUses() != "" {
			c.keepsSleep, c.fixedTriggers = true, false
		}
	}

	text := c.gate()
	var notes []string
	switch {
	case !c.keepsSleep:
		text += c.moved() + "\n"
		notes = append(notes, "Delete the sleep, and point its references at the gate.")
	case isSleep(w.Block):
		notes = append(notes, "Keep the sleep, since a move would change what uses it. "+
			"Add the gate to its depends_on, set its "+c.duration()+` to "0s", and put `+
			c.duration()+" in its ignore_changes.")
	}
	for _, input := range w.Proposal.Inputs {
		text += "\n" + declaration(input)
		notes = append(notes, "Set "+input.Name+" in every call of the module.")
	}
	for _, warning := range c.warnings() {
		notes = append(notes, "The gate "+warning)
	}
	if len(notes) > 0 {
		folded := wordwrap.WrapString(strings.Join(notes, "\n"), commentWidth)
		text += "\n# " + strings.ReplaceAll(folded, "\n", "\n# ") + "\n"
	}
	return text
}
