//go:build compat

package provider_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"terraform-provider-readiness/internal/scan"
	"terraform-provider-readiness/internal/scan/rewrite"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// Under a provider's name, the test binary is that provider's stand-in.
func init() {
	if strings.HasPrefix(filepath.Base(os.Args[0]), "terraform-provider-") {
		plugin.Serve(&plugin.ServeOpts{ProviderFunc: cloudStandIn})
		os.Exit(0)
	}
}

// cloudStandIn makes no request. Any change of an argument replaces its resource, which then has a new id.
func cloudStandIn() *schema.Provider {
	texts := func(forceNew bool, names ...string) map[string]*schema.Schema {
		fields := map[string]*schema.Schema{}
		for _, name := range names {
			fields[name] = &schema.Schema{Type: schema.TypeString, Optional: true, ForceNew: forceNew}
		}
		return fields
	}
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	resource := func(results map[string]string, arguments ...string) *schema.Resource {
		fields := texts(true, arguments...)
		for name := range results {
			fields[name] = &schema.Schema{Type: schema.TypeString, Computed: true}
		}
		return &schema.Resource{Schema: fields, ReadContext: nothing, DeleteContext: nothing,
			CreateContext: func(_ context.Context, data *schema.ResourceData, _ any) (problems diag.Diagnostics) {
				data.SetId(rand.Text())
				for name, value := range results {
					problems = append(problems, diag.FromErr(data.Set(name, value))...)
				}
				return problems
			}}
	}
	return &schema.Provider{
		Schema: texts(false, "host", "account_id", "client_id", "client_secret"),
		ResourcesMap: map[string]*schema.Resource{
			"aws_iam_role":               resource(map[string]string{"arn": sim.RoleARN, "unique_id": "AROA1"}, "name"),
			"databricks_mws_credentials": resource(nil, "credentials_name", "role_arn"),
		},
	}
}

func TestCompatATrialSignsInLikeTheProject(t *testing.T) {
	t.Parallel()
	mirrorTime(t)
	self := made(os.Executable())
	testenv.NoError(t, testenv.Mirror("example", "aws", self))
	testenv.NoError(t, testenv.Mirror("example", "databricks", self))
	const versions = `terraform {
  required_providers {
    aws        = { source = "example/aws" }
    databricks = { source = "example/databricks" }
  }
}
`
	const resources = `
resource "aws_iam_role" "this" { name = "example" }
resource "time_sleep" "role" {
  create_duration = "1s"
  depends_on      = [aws_iam_role.this]
}
resource "databricks_mws_credentials" "this" {
  credentials_name = "example"
  role_arn         = aws_iam_role.this.arn
  depends_on       = [time_sleep.role]
}
`
	// The secret is not known until the first apply.
	const signIn = `
variable "account_host" { type = string }
variable "secret" { sensitive = true }
resource "terraform_data" "secret" { input = var.secret }
provider "databricks" {
  %s
  host          = var.account_host
  account_id    = %q
  client_id     = %q
  client_secret = terraform_data.secret.output
}
`
	const calls = `
provider "databricks" { client_id = "another" }
module "m" {
  source    = "./m"
  providers = { databricks = databricks.mws }
}
`
	for name, test := range map[string]struct{ alias, root, child string }{
		"in the root": {root: resources},
		"in a module": {alias: `alias = "mws"`, root: calls, child: versions + resources},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			console := testenv.Started(t, sim.NewAccount(nil))
			project := testenv.BareProject(t, fmt.Sprintf(signIn, test.alias, sim.AccountID, sim.ClientID)+test.root)
			project.Env = []string{"TF_VAR_secret=" + sim.ClientSecret, "TF_VAR_account_host=" + console.URL}
			project.Write("versions.tf", versions)
			if test.child != "" {
				testenv.NoError(t, os.Mkdir(filepath.Join(project.Dir, "m"), 0o750))
				project.Write("m/main.tf", test.child)
			}
			project.Run("init")
			project.Run("apply")

			options := scan.Options{Rewrite: rewrite.Options{Trial: true}}
			result, err := scan.Run([]string{project.Dir}, options)
			testenv.NoError(t, err)
			testenv.Equal(t, result.Waits[0].Obstacle, "")
			edits, _, err := options.Rewrite.Plan(result.Waits)
			testenv.NoError(t, err)
			for _, edit := range edits {
				// An assumed address would take the test off this machine.
				if strings.Contains(string(edit.After), "databricks.com") {
					t.Fatalf("the rewrite names a real host:\n%s", edit.After)
				}
			}
			testenv.NoError(t, rewrite.Apply(edits))

			project.Run("init")
			testenv.Contains(t, project.Run("apply"), "0 added, 1 changed, 0 destroyed")
			project.Run("plan", "-detailed-exitcode")

			project.Run("destroy")
			before := console.Count("POST /credentials")
			output := project.Run("apply")
			testenv.Contains(t, output, "4 added, 0 changed, 0 destroyed")
			testenv.InOrder(t, output, "readiness_account_gate.role: Creation complete",
				"databricks_mws_credentials.this: Creating")
			testenv.Lacks(t, output, "Warning", sim.ClientSecret)
			testenv.Contains(t, project.Run("show"), "ready = true")
			testenv.AtLeast(t, console.Count("POST /credentials"), before+1)
			project.Run("plan", "-detailed-exitcode")
		})
	}
}
