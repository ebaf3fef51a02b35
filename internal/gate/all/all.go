// Package all lists the gates, for the front ends.
package all

import (
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/access"
	"terraform-provider-readiness/internal/gate/account"
	"terraform-provider-readiness/internal/gate/cluster"
	"terraform-provider-readiness/internal/gate/command"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/gate/workspace"
)

// Definitions has one for each resource.
var Definitions = []*gate.Definition{
	workspace.Definition, account.Definition, access.Definition, operation.Definition, endpoint.Definition,
	command.Definition, cluster.Definition, drain.Definition,
}
