//go:build compat

package provider_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/rewrite"
	"terraform-provider-readiness/internal/testenv"
)

// mirrorCloud can be called by more than one test.
func mirrorCloud(t *testing.T, name string) {
	t.Helper()
	err := testenv.Mirror("hashicorp", name, testenv.Tool(t, "terraform-provider-"+name))
	if !errors.Is(err, fs.ErrExist) {
		testenv.NoError(t, err)
	}
}

func projectOf(t *testing.T, files map[string]string) *testenv.Project {
	t.Helper()
	project := testenv.BareProject(t, "")
	project.Write("versions.tf", "")
	for name, content := range files {
		testenv.NoError(t, os.MkdirAll(filepath.Join(project.Dir, filepath.Dir(name)), 0o750))
		project.Write(name, content)
	}
	project.Run("init")
	return project
}

// rewriteWith returns the warnings.
func rewriteWith(t *testing.T, options rewrite.Options, waits []*advice.Wait) string {
	t.Helper()
	options.Assess(waits)
	for _, w := range waits {
		testenv.Equal(t, w.Obstacle, "")
	}
	edits, warnings, err := options.Plan(waits)
	testenv.NoError(t, err)
	testenv.NoError(t, rewrite.Apply(edits))
	return strings.Join(warnings, "\n") + "\n"
}

// dialing proposes a gate for each sleep, since no cloud resource can be applied here.
func dialing(t *testing.T, project *testenv.Project, address string) []*advice.Wait {
	t.Helper()
	waits := waitsIn(t, project.Dir)
	for _, w := range waits {
		w.Advice, w.Gate, w.Proposal = advice.Replace, "readiness_endpoint_gate", &advice.Proposal{
			Body:     "tcp = [{ address = " + address + " }]\nstable_for = \"0s\"",
			Triggers: map[string]string{"server": address},
		}
	}
	return waits
}

func TestCompatATrialWithAnInputReplacesNothing(t *testing.T) {
	t.Parallel()
	mirrorTime(t)
	project := projectOf(t, map[string]string{
		"main.tf": fmt.Sprintf("resource \"terraform_data\" \"server\" { input = %q }\n",
			testenv.Workspace(t).Address()) + `module "m" { source = "./m" }`,
		"m/main.tf": `
variable "length" { default = "1.5s" }
variable "none" { default = null }
resource "time_sleep" "moved" { create_duration = var.length }
resource "time_sleep" "kept" { create_duration = "1500ms" }
resource "time_sleep" "null" {
  create_duration  = var.none
  destroy_duration = "1ms"
}
resource "terraform_data" "follower" { triggers_replace = [time_sleep.moved.id, time_sleep.kept.id] }
` + lookupAfter(t, "time_sleep.kept"),
	})
	project.Run("apply")
	waits := dialing(t, project, "var.address")
	for _, w := range waits {
		w.Proposal.Inputs = []advice.Input{{Name: "address", Description: "The server's.",
			Values: map[*module.Block]string{w.Block.File.Module.Calls[0]: "terraform_data.server.output"}}}
	}
	rewriteWith(t, rewrite.Options{Trial: true}, waits)
	project.Run("init")
	testenv.Contains(t, project.Run("apply"), "2 added, 1 changed, 0 destroyed")
	project.Run("plan", "-detailed-exitcode")

	project.Run("destroy")
	fresh := project.Run("apply")
	for _, name := range []string{"moved", "kept"} {
		testenv.Contains(t, fresh, "readiness_endpoint_gate."+name+": Creation complete")
		testenv.Lacks(t, fresh, "readiness_endpoint_gate."+name+": Creation complete after 0s")
	}
	project.Run("plan", "-detailed-exitcode")
}

func TestCompatThePrintedTargetsReplaceNothing(t *testing.T) {
	t.Parallel()
	mirrorTime(t)
	project := projectOf(t, map[string]string{
		"main.tf": `
module "m" {
  source = "./m"
  count  = 1
}
module "first" {
  source     = "./reads"
  depends_on = [module.m]
}
resource "time_sleep" "apart" { create_duration = "1ms" }
resource "time_sleep" "late" {
  create_duration = "1ms"
  depends_on      = [module.first]
}
module "second" {
  source     = "./reads"
  depends_on = [time_sleep.late]
}`,
		"m/main.tf":     `resource "time_sleep" "this" { create_duration = "1ms" }`,
		"reads/main.tf": lookupAfter(t, ""),
	})
	project.Run("apply")
	waits := dialing(t, project, fmt.Sprintf("%q", testenv.Workspace(t).Address()))
	warnings := rewriteWith(t, rewrite.Options{Trial: true, AllowDeferral: true}, waits)
	project.Run("init")
	testenv.Contains(t, project.Run("plan"), userIsLost)

	commands := regexp.MustCompile(`\tterraform apply (.*)`).FindAllStringSubmatch(warnings, -1)
	testenv.Equal(t, len(commands), 2)
	for _, command := range commands {
		targets := strings.Fields(strings.ReplaceAll(command[1], "'", ""))
		testenv.Contains(t, project.Run("apply", targets...), " 0 destroyed")
	}
	project.Run("plan", "-detailed-exitcode")
}

// Both providers are mocked, so nothing signs in.
func TestCompatThePrintedMocksKeepASuitePassing(t *testing.T) {
	mirrorTime(t)
	mirrorCloud(t, "azurerm")
	const suite = `
mock_provider "azurerm" {
  mock_data "azurerm_client_config" {
    defaults = { object_id = "00000000-0000-0000-0000-000000000002" }
  }
%s
}
%s
run "apply" {}
`
	before := fmt.Sprintf(suite, "", `mock_provider "time" {}`)
	project := projectOf(t, map[string]string{"main.tftest.hcl": before, "main.tf": `
data "azurerm_client_config" "me" {}
resource "azurerm_key_vault" "this" {
  name                = "example"
  location            = "westeurope"
  resource_group_name = "example"
  tenant_id           = "00000000-0000-0000-0000-000000000003"
  sku_name            = "standard"
}
resource "time_sleep" "this" {
  create_duration = "1ms"
  depends_on      = [azurerm_key_vault.this]
}`})
	project.Run("test")
	waits := waitsIn(t, project.Dir)
	waits[0].Advice, waits[0].Gate, waits[0].Proposal = advice.Replace, "readiness_access_gate", &advice.Proposal{
		Body: "key_vault {\nurl = azurerm_key_vault.this.vault_uri\n}",
	}
	warnings := rewriteWith(t, rewrite.Options{Trial: true}, waits)
	testenv.Contains(t, warnings, "remove their block for the provider time")
	own := regexp.MustCompile(`\tmock_provider.*`).FindString(warnings)
	defaults := regexp.MustCompile(`(?s)\tmock_resource.*\t}\n`).FindString(warnings)
	project.Run("init")
	project.Write("main.tftest.hcl", fmt.Sprintf(suite, "", own))
	testenv.Contains(t, project.Fail("test"), "readiness_access_gate")
	project.Write("main.tftest.hcl", fmt.Sprintf(suite, defaults, own))
	testenv.Contains(t, project.Run("test"), "1 passed")
}
