//go:build compat

package provider_test

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestCompatActionsOfTheOtherGates(t *testing.T) {
	t.Parallel()
	if testenv.IsOpenTofu() {
		t.Skip("OpenTofu has no actions")
	}
	arm, console := newAzure(t), testenv.Started(t, sim.NewAccount(sim.TLS()))
	vault := testenv.Started(t, sim.NewDataPlane(arm.entra))
	vault.Script("", sim.Times(1, sim.VaultLacksRole))
	config := arm.signingIn(bySecret)
	actions := map[string][2]string{
		"access": {fmt.Sprintf("key_vault { url = %q }", vault.URL),
			"key_vault[0]: HTTP 403 Forbidden (ForbiddenByRbac)"},
		"command":  {`command = ["true"]`, "command: ready"},
		"endpoint": {fmt.Sprintf("tcp { address = %q }", vault.Address()), vault.Address() + ": ready"},
		"account": {fmt.Sprintf("host = %q\naccount_id = %q\ntoken_wo = %q\ncross_account_role_arn = %q", console.URL,
			sim.AccountID, sim.Token, sim.RoleARN),
			"cross_account_role: ready"},
	}
	for name, c := range actions {
		config += fmt.Sprintf("action \"readiness_%s_gate\" \"this\" {\nconfig {\n%s\nstable_for = \"0s\"\n}\n}\n",
			name, c[0])
	}
	config += fmt.Sprintf(`action "readiness_lro_wait" "trial" {
  config {
    url        = %q
    anonymous  = true
    grace      = "0s"
    min_wait   = "1s"
    on_failure = "warn"
  }
}`, vault.URL)
	project := testenv.NewProject(t, config)
	for name, c := range actions {
		testenv.Contains(t, project.Run("apply", "-invoke=action.readiness_"+name+"_gate.this"), c[1])
	}
	testenv.Contains(t, project.Run("apply", "-invoke=action.readiness_lro_wait.trial"),
		"Warning: Warning when invoking action\n\nAzure operation not done after 1s") // The first line is Terraform's own.
	testenv.Equal(t, len(console.Credentials()), 0)
}
