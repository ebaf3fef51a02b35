package azure

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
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

type reference struct{ ID string }

// networkResource has the fields that we read of a subnet and of a private endpoint.
type networkResource struct {
	Properties *struct {
		IPConfigurations, PrivateEndpoints, NetworkInterfaces []reference
		ServiceAssociationLinks, NetworkIntentPolicies        []reference
	}
}

func (c *caller) getNetworkResource(ctx context.Context, id ResourceID) (found networkResource, problem *wait.Observation) {
	reply, problem := c.get(ctx, c.credential.Cloud.URL(id, networkAPIVersion))
	if problem == nil && (json.Unmarshal(reply.Body, &found) != nil || found.Properties == nil) {
		problem = new(reply.UnexpectedBody())
	}
	return found, problem
}

// Subnets reads subnets from ARM.
type Subnets struct{ credential *Credential }

// Subnets refuses an ARM endpoint to which the token would travel in clear.
func (c *Credential) Subnets() (*Subnets, error) {
	return &Subnets{c}, probe.RequireConfidential(c.Cloud.ResourceManager)
}

// Drained is the probe that passes when nothing but private endpoints holds the subnet.
// Unless it must exist, a subnet that is gone passes too.
func (s *Subnets) Drained(id ResourceID, mustExist bool) wait.Probe {
	arm := &caller{credential: s.credential, signer: s.credential.Signer(s.credential.Cloud.Scope())}
	return func(ctx context.Context) wait.Observation {
		subnet, problem := arm.getNetworkResource(ctx, id)
		if problem != nil {
			if gone(*problem) && mustExist {
				problem.Grace, problem.Hint = shortGrace, "Check the subnet's id. A mistyped one would look drained at once."
			} else if gone(*problem) {
				problem.Verdict = wait.Ready
			}
			return *problem
		}

		addresses, problem := arm.withoutPrivateEndpoints(ctx, subnet.Properties.IPConfigurations, subnet.Properties.PrivateEndpoints)
		if problem != nil {
			return problem.Preliminary("private endpoint")
		}
		var left []string
		for _, holder := range slices.Concat(addresses, subnet.Properties.ServiceAssociationLinks, subnet.Properties.NetworkIntentPolicies) {
			left = append(left, holder.ID)
		}
		return wait.Remaining("users of the subnet", left, "A network intent policy lasts as long as its workspace, "+
			"so this gate must stand above the workspace. Interfaces go with their machines.")
	}
}

func (c *caller) withoutPrivateEndpoints(ctx context.Context, addresses, endpoints []reference) ([]reference, *wait.Observation) {
	addresses = slices.DeleteFunc(addresses, func(address reference) bool {
		return strings.HasPrefix(strings.ToLower(path.Base(address.ID)), "privateendpointipconfig")
	})
	// An endpoint with a static address can have any name, so ask which interface is its own.
	for _, endpoint := range endpoints {
		id, err := ParseResourceID(endpoint.ID)
		if err != nil || len(addresses) == 0 {
			continue
		}
		found, problem := c.getNetworkResource(ctx, id)
		if problem != nil {
			return nil, problem
		}
		for _, own := range found.Properties.NetworkInterfaces {
			addresses = slices.DeleteFunc(addresses, func(address reference) bool {
				return own.ID != "" && strings.HasPrefix(strings.ToLower(address.ID), strings.ToLower(own.ID)+"/")
			})
		}
	}
	return addresses, nil
}
