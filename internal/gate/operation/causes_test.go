package operation_test

import (
	"testing"
	"time"

	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestAnAzureRefusalIsBlamedOnlyOnWhatItShows(t *testing.T) {
	const role, network, unknown = "lacks a role", "refuses this network", "Likely causes"
	forbidden := func(code, text string) sim.Reply { return sim.ARMError(403, code, text) }
	for hint, replies := range map[string][]sim.Reply{
		role: {
			sim.VaultLacksRole, sim.StorageLacksRole,
			forbidden("AuthorizationFailed", "No authorization for 'Microsoft.Sql/servers/firewallRules/read' on 'firewall rules'."),
			forbidden("Forbidden", "The user, group or application 'a' does not have secrets get permission on key vault 'v'."),
			forbidden("Forbidden", "Request is blocked because principal [p] does not have required RBAC permissions."),
			sim.ARMError(401, "PermissionDenied", "Principal does not have access to API/Operation."),
		},
		network: {
			sim.VaultFirewall, sim.VaultIsPrivate, sim.StorageFirewall, sim.StoreFirewall,
			forbidden("ClientIpAddressNotAuthorized", "m"), forbidden("PublicNetworkAccessDenied", "m"),
			sim.StorageError(403, "AuthorizationSourceIPMismatch", "m"),
			forbidden("403", "Access denied due to Virtual Network/Firewall rules."),
			forbidden("AccessDenied", "Public access is disabled. Please configure private endpoint."),
			forbidden("Forbidden", "This is blocked by your Cosmos DB account firewall settings."),
			sim.Text(403, `{"errors":[{"code":"DENIED","message":"client with IP '192.0.2.1' is not allowed access."}]}`),
			sim.Text(401, "Ip has been prevented to connect to the endpoint."),
		},
		"is disabled, so": {
			sim.StorageError(403, "AccountIsDisabled", "m"), forbidden("ReadOnlyDisabledSubscription", "m"),
			forbidden("Forbidden", "The subscription 's' has been disabled."),
		},
		"beats every role": {
			forbidden("DenyAssignmentAuthorizationFailed", "m"),
			forbidden("AuthorizationFailed", "The access is denied because of the deny assignment with name 'd'."),
		},
		"has a condition":           {forbidden("AuthorizationFailed", "It has an authorization with ABAC condition that is not fulfilled.")},
		"not accept the credential": {sim.StorageError(403, "AuthenticationFailed", "m")},
		unknown: {
			sim.Text(403, ""), sim.Text(403, "Forbidden"), forbidden("Forbidden", "m"), forbidden("AccessDenied", "m"),
			forbidden("QuotaExceeded", "Out of call volume quota for my-firewall."),
		},
	} {
		for _, reply := range replies {
			gatetest.InVirtualTime(t, hint, func(t *testing.T, cloud *gatetest.Cloud) {
				cloud.ARM.Script("", sim.Always(reply))
				start := time.Now()
				said := cloud.Wait(t, operation.Definition, gatetest.ByID).Fails(hint).Said
				testenv.AtLeast(t, int(time.Since(start).Minutes()), 15)
				for _, other := range []string{role, network, unknown} {
					if other != hint {
						testenv.Lacks(t, said, other)
					}
				}
			})
		}
	}
}

func TestAProxys404DoesNotShowThatASecretIsGone(t *testing.T) {
	const secret = `url = "https://mine.vault.azure.net/secrets/a"; scope = "https://vault.azure.net/.default"; until = "gone"`
	gatetest.InVirtualTime(t, "a vault", func(t *testing.T, cloud *gatetest.Cloud) {
		cloud.Data.Script("", sim.Always(sim.Text(404, "no route")))
		cloud.Wait(t, operation.Definition, secret).Fails("not Azure's")
	})
}
