package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-readiness/internal/probe"
)

// NewServer returns the provider, which reaches the outside only through the network.
func NewServer(version string, network probe.Network) tfprotov6.ProviderServer {
	return server{providerserver.NewProtocol6(readiness{version, network})().(frameworkServer)}
}

type frameworkServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ActionServer
}

type server struct{ frameworkServer }

// ValidateActionConfig drops a false error. Framework 1.19 refuses every write-only argument of an action as too new for
// the CLI, though any CLI with actions has them. Ordinary arguments are no way out: they are saved in the plan.
func (s server) ValidateActionConfig(ctx context.Context,
	req *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	resp, err := s.frameworkServer.ValidateActionConfig(ctx, req)
	if resp != nil {
		resp.Diagnostics = slices.DeleteFunc(resp.Diagnostics,
			func(d *tfprotov6.Diagnostic) bool { return d.Summary == "WriteOnly Attribute Not Allowed" })
	}
	return resp, err
}
