// Package provider adapts the gates to Terraform: schemas, the lifecycle, plans, moves and actions.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
	"terraform-provider-readiness/internal/gate/cluster"
	"terraform-provider-readiness/internal/httpcall"
)

const providerName = "readiness"

type readiness struct {
	version string
	network httpcall.Network
}

var (
	_ provider.ProviderWithValidateConfig     = readiness{}
	_ provider.ProviderWithActions            = readiness{}
	_ provider.ProviderWithEphemeralResources = readiness{}
)

func (p readiness) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = providerName, p.version
}

func (readiness) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	attributes, blocks := fieldsOf(new(gate.Settings).Arguments())
	resp.Schema = schema.Schema{
		MarkdownDescription: "Gates that block until a real endpoint answers, and say why when it never does.",
		Attributes:          retyped[schema.Attribute](attributes),
		Blocks:              retyped[schema.Block](blocks),
	}
}

func (readiness) ValidateConfig(_ context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	_, problems := gate.ReadSettings(toCty(req.Config.Raw))
	reportProblems(&resp.Diagnostics, problems)
}

func (p readiness) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	settings, problems := gate.ReadSettings(toCty(req.Config.Raw))
	reportProblems(&resp.Diagnostics, problems)
	env := gate.NewEnvironment(settings, p.network, "terraform-provider-readiness/"+p.version)
	resp.ResourceData, resp.ActionData, resp.EphemeralResourceData = env, env, env
}

func (readiness) Resources(context.Context) (resources []func() resource.Resource) {
	for _, definition := range all.Definitions {
		resources = append(resources, func() resource.Resource {
			if definition == cluster.Definition {
				return &clusterResource{resourcesByType[definition.Type()]()}
			}
			return &movableResource{resourcesByType[definition.Type()]()}
		})
	}
	return resources
}

func (readiness) Actions(context.Context) (actions []func() action.Action) {
	for _, definition := range all.Definitions {
		if definition.HasAction {
			actions = append(actions, newAction(definition))
		}
	}
	return actions
}

func (readiness) EphemeralResources(context.Context) (resources []func() ephemeral.EphemeralResource) {
	for _, definition := range all.Definitions {
		if definition.HasEphemeral {
			resources = append(resources, newEphemeral(definition))
		}
	}
	return resources
}

func (readiness) DataSources(context.Context) []func() datasource.DataSource { return nil }
