package provider_test

import (
	"encoding/base64"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestAnEncodedEchoIsMaskedAndTheCauseIsKept(t *testing.T) {
	t.Parallel()
	arm := newAzure(t)
	encoded := base64.StdEncoding.EncodeToString([]byte("hunter2/value-1"))
	arm.On("PUT "+thing, sim.ARMError(400, "SkuNotAvailable", "Standard_D2 is not available: "+encoded+", HUNTER2%2fVALUE"))
	project := testenv.NewProject(t, arm.wait(byID,
		`start {
  method = "PUT"
  body_wo = jsonencode({ sku = "Available", size = "Standard_D2", password = var.password })
}`)+
		"variable \"password\" { ephemeral = true }")
	project.Env = []string{"TF_VAR_password=hunter2/value-1"}
	refused := project.Fail("apply")
	testenv.Contains(t, refused, "SkuNotAvailable", "is not available: [redacted], [redacted]")
	testenv.Lacks(t, refused, encoded, "HUNTER2")
}
