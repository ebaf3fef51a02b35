// Package subnet watches an Azure subnet until nothing uses it.
package subnet

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

const networkAPIVersion = "2024-05-01"

// ParseID refuses the id of anything else, which would look like an empty subnet.
func ParseID(text string) (azure.ResourceID, error) {
	id, err := azure.ParseResourceID(text)
	if err == nil && (len(id) < 6 || !strings.EqualFold(id[len(id)-4]+"/"+id[len(id)-2], "virtualNetworks/subnets")) {
		err = errors.New("it must end in /virtualNetworks/NAME/subnets/NAME")
	}
	return id, err
}

type reference struct {
	ID string
	// Properties are those of a link, which names the service that made it.
	Properties struct{ LinkedResourceType, Link string }
}

func (r reference) String() string {
	if r.Properties.LinkedResourceType == "" {
		return r.ID
	}
	return strings.TrimSpace(r.ID + ", made by " + r.Properties.LinkedResourceType + " " + r.Properties.Link)
}

// networkResource has the fields that we read of a subnet and of a private endpoint.
type networkResource struct {
	Properties *struct {
		IPConfigurations, PrivateEndpoints, NetworkInterfaces []reference
		ServiceAssociationLinks, NetworkIntentPolicies        []reference
		IPConfigurationProfiles, ResourceNavigationLinks      []reference
		ApplicationGatewayIPConfigurations                    []reference
	}
}

func getNetworkResource(
	ctx context.Context, arm *azure.Caller, id azure.ResourceID,
) (found networkResource, got azure.Response) {
	got = arm.Get(ctx, arm.Client.Cloud.URL(id, networkAPIVersion))
	if got.Problem == nil && (got.Decode(&found) != nil || found.Properties == nil ||
		!azure.TopLevelError(got.Reply).IsEmpty()) {
		got.Problem = new(got.UnexpectedBody())
	}
	return found, got
}

// Reader reads subnets from ARM.
type Reader struct{ client *azure.Client }

// NewReader refuses an ARM endpoint to which the token would travel in clear.
func NewReader(client *azure.Client) (*Reader, error) {
	return &Reader{client}, httpcall.RequireConfidential(client.Cloud.ResourceManager)
}

// Drained is the probe that passes when nothing but private endpoints holds the subnet.
// Unless it must exist, a subnet that is gone passes too.
func (r *Reader) Drained(id azure.ResourceID, mustExist bool) wait.Probe {
	arm := r.client.ARM()
	return func(ctx context.Context) wait.Observation {
		subnet, got := getNetworkResource(ctx, arm, id)
		if problem := got.Problem; problem != nil {
			if got.Gone && mustExist {
				problem.Grace, problem.Hint = azure.ShortGrace,
					"Check the subnet's id. A mistyped one would look drained at once."
			} else if got.Gone {
				problem.Verdict = wait.Ready
			}
			return *problem
		}

		addresses, problem := withoutPrivateEndpoints(ctx, arm, subnet.Properties.IPConfigurations,
			subnet.Properties.PrivateEndpoints)
		if problem != nil {
			return problem.Preliminary("private endpoint")
		}
		var left []string
		var hints []message.Text
		for _, kind := range []struct {
			users []reference
			hint  message.Text
		}{
			{subnet.Properties.ServiceAssociationLinks,
				"A service association link goes some time after the last resource of its service, " +
					"which can take 20 minutes. If it stays, look for a resource of that service that " +
					"still uses the subnet."},
			{subnet.Properties.NetworkIntentPolicies,
				"A network intent policy lasts as long as what made it, such as a Databricks workspace or a SQL managed instance. " +
					"That resource must depend on this gate."},
			{subnet.Properties.IPConfigurationProfiles, "An IP configuration profile belongs to a network profile, " +
				"which can outlast its container groups. Delete that network profile."},
			{subnet.Properties.ResourceNavigationLinks,
				"A resource navigation link goes with the resource that it names, such as a cache or a managed database."},
			{subnet.Properties.ApplicationGatewayIPConfigurations, "An application gateway holds the subnet until " +
				"it is deleted. If Terraform manages it, make it depend on this gate."},
			{addresses, addressHint(addresses)},
		} {
			for _, user := range kind.users {
				left = append(left, user.String())
			}
			if len(kind.users) > 0 {
				hints = append(hints, kind.hint)
			}
		}
		return observe.Remaining("users of the subnet", left, message.Join(hints...))
	}
}

// addressHint goes by the ids, since load balancers, firewalls and gateways hold addresses too.
func addressHint(addresses []reference) message.Text {
	if slices.ContainsFunc(addresses, func(address reference) bool {
		return !strings.Contains(strings.ToLower(address.ID), "/networkinterfaces/")
	}) {
		return "An IP configuration goes with the resource that its id names. If Terraform manages that, make it depend on this gate."
	}
	return "An interface may still belong to a machine or a service. One that is left over stays until you delete it."
}

func withoutPrivateEndpoints(
	ctx context.Context, arm *azure.Caller, addresses, endpoints []reference,
) ([]reference, *wait.Observation) {
	addresses = slices.DeleteFunc(addresses, func(address reference) bool {
		return strings.HasPrefix(strings.ToLower(path.Base(address.ID)), "privateendpointipconfig")
	})
	// An endpoint with a static address can have any name, so ask which interface is its own.
	for _, endpoint := range endpoints {
		id, err := azure.ParseResourceID(endpoint.ID)
		if err != nil || len(addresses) == 0 {
			continue
		}
		found, got := getNetworkResource(ctx, arm, id)
		if got.Problem != nil {
			return nil, got.Problem
		}
		for _, own := range found.Properties.NetworkInterfaces {
			addresses = slices.DeleteFunc(addresses, func(address reference) bool {
				return own.ID != "" && strings.HasPrefix(strings.ToLower(address.ID), strings.ToLower(own.ID)+"/")
			})
		}
	}
	return addresses, nil
}
