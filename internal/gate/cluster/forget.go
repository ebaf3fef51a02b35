package cluster

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"terraform-provider-readiness/internal/gate"
)

// forgetVariable names clusters by id, so that one left set in a pipeline cannot make Terraform forget another.
const forgetVariable = "READINESS_FORGET_CLUSTERS"

func isForgotten(id string) bool {
	return slices.Contains(strings.FieldsFunc(os.Getenv(forgetVariable), func(c rune) bool { return c == ',' || unicode.IsSpace(c) }), id)
}

func forgetAdvice(id string) string {
	return fmt.Sprintf("If the workspace itself was deleted, run again with %s=%s, which drops the cluster from state.", forgetVariable, id)
}

func forgottenWarning(id string) string {
	return fmt.Sprintf("The mount cluster was forgotten. %s names %s, so it was dropped from state and not deleted.", forgetVariable, id)
}

// wasCutShort is true of the tainted state that a failed create leaves.
func wasCutShort(state *gate.Config) bool {
	return gate.Attempts.IsSet(state.Results) && !gate.ReadyAt.IsSet(state.Results)
}
