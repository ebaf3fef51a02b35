//go:build compat

package provider_test

import (
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestCompatAnEditOfHowToWaitPlansNothingOnTheOldestTerraform(t *testing.T) {
	t.Parallel()
	if testenv.IsOpenTofu() {
		t.Skip("the run on Terraform has this")
	}
	proveWiringMatrix(t, testenv.Tool(t, "terraform-oldest"))
}
