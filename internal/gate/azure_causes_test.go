package gate_test

import (
	"testing"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/access"
	"terraform-provider-readiness/internal/gate/drain"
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
			inVirtualTime(t, hint, func(t *testing.T, cloud *cloud) {
				cloud.arm.Script("", sim.Always(reply))
				start := time.Now()
				said := cloud.wait(t, operation.Definition, byID).fails(hint).said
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

func TestAnAccessCheckBlamesARoleOnlyOnEvidence(t *testing.T) {
	inVirtualTime(t, "storage", func(t *testing.T, cloud *cloud) {
		for hint, reply := range map[string]sim.Reply{
			"is disabled, so":              sim.StorageError(403, "AccountIsDisabled", "m"),
			"refuses this network":         sim.ARMError(403, "ClientIpAddressNotAuthorized", "m"),
			"needs a role such as Storage": sim.Text(403, ""),
		} {
			cloud.data.Script("", sim.Always(reply))
			testenv.Lacks(t, cloud.wait(t, access.Definition, blobWrite+`; grace = "0s"`).fails(hint).said, "has no role")
		}
	})
}

func TestAContainerThatComesAfterTheGate(t *testing.T) {
	for _, url := range []string{"mine.blob.core.windows.net/later", "abfss://later@mine.dfs.core.windows.net"} {
		inVirtualTime(t, url, func(t *testing.T, cloud *cloud) {
			wait := func(more string) ending {
				return cloud.wait(t, access.Definition, `grace = "0s"; storage_container = [{ url = "`+url+`"`+more+` }]`)
			}
			wait("").fails("must_exist = false", "indirect")
			wait(", must_exist = true").fails("must_exist = false")
			wait(", must_exist = false").opens()
			wait(", must_exist = false, write = true").opens()
			cloud.data.Script("", sim.Always(sim.StorageError(404, "FilesystemNotFound", "m")))
			wait(", must_exist = false").opens()

			for _, reply := range []sim.Reply{sim.StorageLacksRole, sim.StorageFirewall, sim.Text(404, ""),
				sim.Text(404, "<html>ContainerNotFound</html>"), sim.StorageError(404, "ResourceNotFound", "m"),
				sim.StorageError(400, "ContainerNotFound", "m")} {
				cloud.data.Script("", sim.Always(reply))
				wait(", must_exist = false").fails("HTTP 4")
			}
		})
	}
}

func TestTheSubnetsHintFollowsWhatHoldsTheAddress(t *testing.T) {
	for holder, hint := range map[string]string{
		"networkInterfaces": "An interface may", "loadBalancers": "that its id names", "azureFirewalls": "that its id names",
	} {
		inVirtualTime(t, holder, func(t *testing.T, cloud *cloud) {
			cloud.arm.Script("", sim.Always(sim.Text(200, `{"properties":{"ipConfigurations":[{"id":"/`+holder+`/a/c/d"}]}}`)))
			_, said := cloud.run(t, drain.Definition, gate.Delete, `azure = { subnet_ids = ["`+subnet+`"] }`)
			testenv.Contains(t, said, hint)
		})
	}
}
