package cluster

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/message"
)

// forgetVariable names clusters by id, so that one left set in a pipeline cannot make Terraform forget another.
const forgetVariable = "READINESS_FORGET_CLUSTERS"

func isForgotten(id string) bool {
	isSeparator := func(c rune) bool { return c == ',' || unicode.IsSpace(c) }
	return slices.Contains(strings.FieldsFunc(os.Getenv(forgetVariable), isSeparator), id)
}

func forgetAdvice(id string) message.Text {
	return message.Format("If the workspace itself was deleted, run again with %s=%s, which drops "+
		"the cluster from state.", forgetVariable, id)
}

func forgottenWarning(id string) message.Warning {
	return message.Warning{Summary: "The mount cluster was forgotten",
		Detail: message.Format("%s names %s, so it was dropped from state and not deleted.", forgetVariable, id)}
}

// wasCutShort is true of the tainted state that a failed create leaves.
func wasCutShort(state *gate.Config) bool {
	return gate.Attempts.IsSet(state.Results) && !gate.ReadyAt.IsSet(state.Results)
}
