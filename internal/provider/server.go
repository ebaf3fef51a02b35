package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-readiness/internal/httpcall"
)

// Server is the provider as the CLI calls it.
type Server interface {
	tfprotov6.ProviderServer
	// StopEphemeralGates cancels the ephemeral gates that are waiting, and any that open later. While apply is still planning,
	// Terraform and OpenTofu do not pass Ctrl-C on to providers, so the process must act on the signal itself.
	StopEphemeralGates()
}

// NewServer returns the provider, which reaches the outside only through the network.
func NewServer(version string, network httpcall.Network) Server {
	stopped, stop := context.WithCancel(context.Background())
	return server{providerserver.NewProtocol6(readiness{version, network})().(frameworkServer), stopped, stop}
}

type frameworkServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ActionServer
}

type server struct {
	frameworkServer
	stopped context.Context
	stop    context.CancelFunc
}

func (s server) StopEphemeralGates() { s.stop() }

func (s server) GetProviderSchema(ctx context.Context,
	req *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := s.frameworkServer.GetProviderSchema(ctx, req)
	if err == nil {
		for name, schema := range resp.ResourceSchemas {
			groupBlocks(resourcesByType[name]().arguments, schema)
		}
	}
	return resp, err
}

func (s server) OpenEphemeralResource(ctx context.Context,
	req *tfprotov6.OpenEphemeralResourceRequest) (*tfprotov6.OpenEphemeralResourceResponse, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.stopped, cancel)()
	return s.frameworkServer.OpenEphemeralResource(ctx, req)
}

// missingRequired is the framework's error for a required argument that is null. Our reader reports that instead:
// the framework also demands the arguments of a block that is absent or unknown, and in a trial it must be only a warning.
const missingRequired = "Missing Configuration for Required Attribute"

// writeOnlyRefused is a false error. Framework 1.19 refuses every write-only argument of an action as too new for
// the CLI, though any CLI with actions has them. An ordinary argument would be saved in the plan.
const writeOnlyRefused = "WriteOnly Attribute Not Allowed"

func without(diagnostics []*tfprotov6.Diagnostic, summaries ...string) []*tfprotov6.Diagnostic {
	return slices.DeleteFunc(diagnostics, func(d *tfprotov6.Diagnostic) bool { return slices.Contains(summaries, d.Summary) })
}

func (s server) ValidateResourceConfig(ctx context.Context,
	req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	resp, err := s.frameworkServer.ValidateResourceConfig(ctx, req)
	if resp != nil {
		resp.Diagnostics = without(resp.Diagnostics, missingRequired)
	}
	return resp, err
}

func (s server) ValidateEphemeralResourceConfig(ctx context.Context,
	req *tfprotov6.ValidateEphemeralResourceConfigRequest) (*tfprotov6.ValidateEphemeralResourceConfigResponse, error) {
	resp, err := s.frameworkServer.ValidateEphemeralResourceConfig(ctx, req)
	if resp != nil {
		resp.Diagnostics = without(resp.Diagnostics, missingRequired)
	}
	return resp, err
}

func (s server) ValidateActionConfig(ctx context.Context,
	req *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	resp, err := s.frameworkServer.ValidateActionConfig(ctx, req)
	if resp != nil {
		resp.Diagnostics = without(resp.Diagnostics, missingRequired, writeOnlyRefused)
	}
	return resp, err
}
