package gate_test

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// This only chooses the method. No sign-in runs.
func TestAzureUseMSIWinsOverASecretOnlyOnAzure(t *testing.T) {
	t.Setenv("ARM_CLIENT_SECRET", "another principal's")
	t.Setenv("DATABRICKS_TOKEN", sim.Token)
	env := gatetest.ProviderOn(t, httpcall.Network{Transport: sim.Hosts{}},
		fmt.Sprintf(`databricks = { azure_use_msi = true, azure_client_id = %q }`, sim.ClientID))
	for address, want := range map[string]string{
		"adb-7.1.azuredatabricks.net": "Entra managed identity," + sim.ClientID, "one.cloud.databricks.com": "pat,",
	} {
		session, err := env.Databricks(databricks.Target{Host: dbtest.Host(t, address)})
		testenv.NoError(t, err)
		method, principal := session.SignIn()
		testenv.Equal(t, method+","+principal, want)
	}
}
