package operation_test

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"testing"
	"time"

	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestEachAzureSignInRenewsItsToken(t *testing.T) {
	pipeline := testenv.Started(t, sim.NewPipeline())
	certificate, key := sim.Application()
	bundle := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})...)
	request := fmt.Sprintf("use_oidc = true, oidc_request_url = %q, oidc_request_token = %q", pipeline.URL,
		sim.RequestToken)
	for name, credential := range map[string]string{
		"secret":       fmt.Sprintf("client_secret = %q", sim.ClientSecret),
		"certificate":  fmt.Sprintf("client_certificate_path = %q", testenv.File(t, "app.pem", string(bundle))),
		"OIDC token":   fmt.Sprintf("use_oidc = true, oidc_token = %q", sim.Assertion),
		"OIDC file":    fmt.Sprintf("use_oidc = true, oidc_token_file_path = %q", testenv.File(t, "token", sim.Assertion)),
		"GitHub":       request,
		"Azure DevOps": request + `, ado_pipeline_service_connection_id = "c"`,
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			cloud.Entra.SetLifetime(time.Minute)
			cloud.ARM.Play("GET "+gatetest.Thing, sim.For(2*time.Minute, sim.Status("Running")), sim.Always(sim.Status("Succeeded")))
			settings := fmt.Sprintf(`azure = {
				tenant_id = %q, client_id = %q, active_directory_authority_host = %q, resource_manager_endpoint = %q
				disable_instance_discovery = true, %s
			}`, sim.TenantID, sim.ClientID, cloud.Entra.URL, cloud.ARM.URL, credential)
			network := httpcall.Network{Transport: sim.Hosts{cloud.Entra.Server, cloud.ARM.Server, pipeline}}
			gatetest.WaitIn(t, gatetest.ProviderOn(t, network, settings), operation.Definition, gatetest.ByID).Opens()
			testenv.AtLeast(t, cloud.Entra.Count("/token"), 2)
		})
	}
}
