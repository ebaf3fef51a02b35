// Package provider holds the schemas, the lifecycle that all gates share, and their diagnostics.
package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-readiness/internal/azure"
	"terraform-provider-readiness/internal/databricks"
	"terraform-provider-readiness/internal/probe"
)

type readiness struct {
	version string
	network probe.Network
}

var (
	_ provider.ProviderWithValidateConfig = readiness{}
	_ provider.ProviderWithActions        = readiness{}
)

func (p readiness) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "readiness", p.version
}

func (readiness) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	forDatabricks, forAzure := map[string]schema.Attribute{}, map[string]schema.Attribute{}
	for _, s := range databricks.KnownSettings {
		forDatabricks[s.Name] = setting(s.About, s.Secret, s.Variables()...)
	}
	for _, s := range azure.KnownSettings {
		text := setting(s.About, s.Secret, s.Variables()...)
		forAzure[s.Name] = text
		if s.Flag {
			forAzure[s.Name] = schema.BoolAttribute{Optional: true, MarkdownDescription: text.MarkdownDescription}
		}
	}
	block := func(about string, fields map[string]schema.Attribute) schema.Attribute {
		return schema.SingleNestedAttribute{Optional: true, Attributes: fields, MarkdownDescription: about}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Gates that block until a real endpoint answers, and say why when it never does.",
		Attributes: map[string]schema.Attribute{
			"databricks": block("Databricks sign-in. Each resource names its own host.", forDatabricks),
			"azure":      block("Azure sign-in, for ARM and for Azure workspaces that have no Databricks credentials.", forAzure),
			"aws": block("AWS sign-in, for the drain gate. What is not set comes from the usual variables and profiles.", map[string]schema.Attribute{
				"region":      setting("The region of gates that name none.", false, "AWS_REGION"),
				"profile":     setting("A profile in the shared files.", false, "AWS_PROFILE"),
				"role_arn":    setting("A role to assume.", false),
				"external_id": setting("The external id for that role.", false),
				"access_key":  setting("A static key's id.", false, "AWS_ACCESS_KEY_ID"),
				"secret_key":  setting("Its secret.", true, "AWS_SECRET_ACCESS_KEY"),
				"token":       setting("Its session token.", true, "AWS_SESSION_TOKEN"),
				"endpoint":    setting("Another endpoint for EC2 and STS.", false, "AWS_ENDPOINT_URL"),
			}),
			"skip_drain": schema.BoolAttribute{Optional: true,
				MarkdownDescription: "Let drain gates be destroyed without waiting, with a warning. `READINESS_SKIP_DRAIN=true` does the same, whatever is set here."},
			"ca_file": setting("A PEM file of root certificates to trust beside the system's.", false),
		},
	}
}

func setting(about string, secret bool, variables ...string) schema.StringAttribute {
	if len(variables) > 0 {
		about = fmt.Sprintf("%s Read from %s if not set.", about, codeList(variables))
	}
	return schema.StringAttribute{Optional: true, Sensitive: secret, MarkdownDescription: about}
}

func (p readiness) ValidateConfig(_ context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	p.readEnvironment(newArg(req.Config.Raw, &resp.Diagnostics))
}

func (p readiness) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	env := p.readEnvironment(newArg(req.Config.Raw, &resp.Diagnostics))
	resp.ResourceData, resp.ActionData = env, env
}

func (readiness) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return &gateResource{kind: workspaceKind} },
		func() resource.Resource { return &gateResource{kind: operationKind} },
		func() resource.Resource { return &gateResource{kind: endpointKind} },
		func() resource.Resource { return &clusterResource{gateResource{kind: clusterKind}} },
		func() resource.Resource { return &drainResource{gateResource{kind: drainKind}} },
	}
}

func (readiness) Actions(context.Context) []func() action.Action {
	return []func() action.Action{newAction(workspaceKind), newAction(operationKind)}
}

func (readiness) DataSources(context.Context) []func() datasource.DataSource { return nil }
