package azure

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/wait"
)

const networkAPIVersion = "2024-05-01"

// ParseSubnetID refuses the id of anything else, which would look like an empty subnet.
func ParseSubnetID(text string) (ResourceID, error) {
	id, err := ParseResourceID(text)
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

func (c *caller) getNetworkResource(ctx context.Context, id ResourceID) (found networkResource, got response) {
	got = c.get(ctx, c.credential.Cloud.URL(id, networkAPIVersion))
	if got.problem == nil && (got.Decode(&found) != nil || found.Properties == nil || !topLevelError(got.Reply).isEmpty()) {
		got.problem = new(got.UnexpectedBody())
	}
	return found, got
}

// Subnets reads subnets from ARM.
type Subnets struct{ credential *Credential }

// Subnets refuses an ARM endpoint to which the token would travel in clear.
func (c *Credential) Subnets() (*Subnets, error) {
	return &Subnets{c}, probe.RequireConfidential(c.Cloud.ResourceManager)
}

// Drained is the probe that passes when nothing but private endpoints holds the subnet.
// Unless it must exist, a subnet that is gone passes too.
func (s *Subnets) Drained(id ResourceID, mustExist bool) observe.Probe {
	arm := &caller{credential: s.credential, signer: s.credential.Signer(s.credential.Cloud.Scope())}
	return func(ctx context.Context) observe.Observation {
		subnet, got := arm.getNetworkResource(ctx, id)
		if problem := got.problem; problem != nil {
			if got.gone && mustExist {
				problem.Grace, problem.Hint = shortGrace, "Check the subnet's id. A mistyped one would look drained at once."
			} else if got.gone {
				problem.Verdict = wait.Ready
			}
			return *problem
		}

		addresses, problem := arm.withoutPrivateEndpoints(ctx, subnet.Properties.IPConfigurations, subnet.Properties.PrivateEndpoints)
		if problem != nil {
			return problem.Preliminary("private endpoint")
		}
		var left []string
		var hints []message.Text
		for _, kind := range []struct {
			users []reference
			hint  message.Text
		}{
			{subnet.Properties.ServiceAssociationLinks, "A service association link goes some time after the last resource of its service, " +
				"which can take 20 minutes. If it stays, look for a resource of that service that still uses the subnet."},
			{subnet.Properties.NetworkIntentPolicies, "A network intent policy lasts as long as its workspace, so the workspace must depend on this gate."},
			{subnet.Properties.IPConfigurationProfiles, "An IP configuration profile belongs to a network profile, which can outlast its container groups. Delete that network profile."},
			{subnet.Properties.ResourceNavigationLinks, "A resource navigation link goes with the resource that it names, such as a cache or a managed database."},
			{subnet.Properties.ApplicationGatewayIPConfigurations, "An application gateway holds the subnet until it is deleted. If Terraform manages it, make it depend on this gate."},
			{addresses, "An interface goes with its machine."},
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

func (c *caller) withoutPrivateEndpoints(ctx context.Context, addresses, endpoints []reference) ([]reference, *observe.Observation) {
	addresses = slices.DeleteFunc(addresses, func(address reference) bool {
		return strings.HasPrefix(strings.ToLower(path.Base(address.ID)), "privateendpointipconfig")
	})
	// An endpoint with a static address can have any name, so ask which interface is its own.
	for _, endpoint := range endpoints {
		id, err := ParseResourceID(endpoint.ID)
		if err != nil || len(addresses) == 0 {
			continue
		}
		found, got := c.getNetworkResource(ctx, id)
		if got.problem != nil {
			return nil, got.problem
		}
		for _, own := range found.Properties.NetworkInterfaces {
			addresses = slices.DeleteFunc(addresses, func(address reference) bool {
				return own.ID != "" && strings.HasPrefix(strings.ToLower(address.ID), strings.ToLower(own.ID)+"/")
			})
		}
	}
	return addresses, nil
}
