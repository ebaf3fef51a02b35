package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

func (faulty) Actions(context.Context) []func() action.Action {
	return []func() action.Action{func() action.Action { return ping{} }}
}

// ping is the action faulty_ping, whose only effect is the call "invoke NAME".
type ping struct{}

func (ping) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = "faulty_ping"
}

func (ping) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"name": schema.StringAttribute{Required: true}}
}

func (ping) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var name string
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("name"), &name)...)
	_, err := folder.Call(ctx, "invoke", name, func() error { return nil })
	report(&resp.Diagnostics, err)
}
