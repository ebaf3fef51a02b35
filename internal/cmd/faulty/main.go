// Faulty is a Terraform provider that fails on request, for testing readiness apply. Its source is readiness/faulty.
//
//	resource "faulty_thing" "a" {
//	  name   = "a"     # names its files and faults; a change replaces it
//	  value  = "one"   # updated in place
//	  zone   = "east"  # a change replaces it
//	  secret = "hush"  # sensitive
//	  tags   = ["x"]   # a set
//	}                  # id is new for each create
//	data "faulty_setting" "b" { name = "b" } # value is the text of settings/b, or empty
//
// Its cloud is the folder that FAULTY_DIR names, so a shell script can drive it as well as package testenv/faulty:
//
//	things/NAME/ID.json    a thing. Edit it for drift, or remove it
//	settings/NAME          what the data source reads
//	faults/NAME.OPERATION  a cloud.Fault as JSON, for create, read, update or delete. Data sources obey read
//	calls                  a line, "OPERATION NAME", for each call that took effect
//	failures               the same for each call that reported an error, or is hanging
//
// This refuses to create "a" for 12 seconds:
//
//	mkdir -p "$FAULTY_DIR/faults"
//	echo '{"error": "403 Forbidden", "seconds": 12}' >"$FAULTY_DIR/faults/a.create"
//
// To install it, build it as MIRROR/registry.terraform.io/readiness/faulty/0.2.0/OS_ARCH/terraform-provider-faulty.
package main

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-readiness/internal/cmd/faulty/cloud"
)

var folder = cloud.Folder(os.Getenv(cloud.Variable))

func main() {
	options := providerserver.ServeOpts{Address: "registry.terraform.io/readiness/faulty"}
	if err := providerserver.Serve(context.Background(), func() provider.Provider { return faulty{} }, options); err != nil {
		log.Fatal(err)
	}
}

type faulty struct{}

func (faulty) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "faulty"
}

func (faulty) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (faulty) Configure(_ context.Context, _ provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if folder == "" {
		resp.Diagnostics.AddError(cloud.Variable+" is not set", "")
	}
}

func (faulty) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return things{} }}
}

func (faulty) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return settings{} }}
}

func report(problems *diag.Diagnostics, err error) {
	if err != nil {
		problems.AddError(err.Error(), "")
	}
}

type things struct{}

func (things) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "faulty_thing"
}

func (things) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	replace := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":     schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":   schema.StringAttribute{Required: true, PlanModifiers: replace},
		"value":  schema.StringAttribute{Optional: true},
		"zone":   schema.StringAttribute{Optional: true, PlanModifiers: replace},
		"secret": schema.StringAttribute{Optional: true, Sensitive: true},
		"tags":   schema.SetAttribute{Optional: true, ElementType: types.StringType},
	}
}

func (things) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var thing cloud.Thing
	resp.Diagnostics.Append(req.Config.Get(ctx, &thing)...)
	thing.ID = cloud.NewID(thing.Name)
	saved, err := folder.Call(ctx, cloud.Create, thing.Name, func() error { return folder.Put(thing) })
	if saved {
		resp.Diagnostics.Append(resp.State.Set(ctx, thing)...)
	}
	report(&resp.Diagnostics, err)
}

func (things) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var thing cloud.Thing
	resp.Diagnostics.Append(req.State.Get(ctx, &thing)...)
	_, err := folder.Call(ctx, cloud.Read, thing.Name, func() error {
		found, err := folder.Get(thing.Name, *thing.ID)
		if errors.Is(err, fs.ErrNotExist) {
			resp.State.RemoveResource(ctx)
			return nil
		}
		resp.Diagnostics.Append(resp.State.Set(ctx, found)...)
		return err
	})
	report(&resp.Diagnostics, err)
}

func (things) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var thing cloud.Thing
	resp.Diagnostics.Append(req.Plan.Get(ctx, &thing)...)
	saved, err := folder.Call(ctx, cloud.Update, thing.Name, func() error { return folder.Put(thing) })
	if saved {
		resp.Diagnostics.Append(resp.State.Set(ctx, thing)...)
	}
	report(&resp.Diagnostics, err)
}

func (things) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var thing cloud.Thing
	resp.Diagnostics.Append(req.State.Get(ctx, &thing)...)
	_, err := folder.Call(ctx, cloud.Delete, thing.Name, func() error { return folder.Remove(thing) })
	report(&resp.Diagnostics, err)
}

type settings struct{}

func (settings) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "faulty_setting"
}

func (settings) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.Attributes = map[string]dataschema.Attribute{
		"name":  dataschema.StringAttribute{Required: true},
		"value": dataschema.StringAttribute{Computed: true},
	}
}

func (settings) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var name string
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("name"), &name)...)
	_, err := folder.Call(ctx, cloud.Read, name, func() error {
		value, err := folder.Text("settings", name)
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("value"), value)...)
		return err
	})
	report(&resp.Diagnostics, err)
}
