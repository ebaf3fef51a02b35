package lint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan/lint"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/testenv"
)

func problemsIn(t *testing.T, path string) (text string) {
	t.Helper()
	modules, problems, err := module.Load([]string{path})
	testenv.NoError(t, err)
	testenv.Equal(t, fmt.Sprint(problems), "[]")
	for _, problem := range lint.Check(modules) {
		text += fmt.Sprintf("%s:%d %s (%s)\n", problem.File, problem.Line, problem.Message, problem.Rule)
	}
	return text
}

func TestLint(t *testing.T) {
	gate := func(body string) string {
		return "resource \"readiness_endpoint_gate\" \"g\" {\ntriggers = { id = a.b.id }\n" + body + "\n}\n"
	}
	const typo = `readiness_endpoint_gate.http has no key "body_regexp", and Terraform drops it without a word. ` +
		`Did you mean "body_regex"? (unknown-key)`
	for name, test := range map[string][2]string{
		"right.tf":       {gate(`http = [{ url = "u", body_regex = "x", headers = { any = 1 }, (var.k) = 1 }]`), ""},
		"entra.tf":       {`provider "readiness" { databricks = { azure_client_id = 1, azure_client_secret = 1, azure_tenant_id = 1 } }`, ""},
		"plain.tf":       {gate("http = [{\nbody_regexp = 1 }]"), ":4 " + typo},
		"conditional.tf": {gate(`http = var.a ? null : [for u in var.b : merge(u, { "body_regexp" = 1 })]`), typo},
		"local.tf": {
			gate(`http = concat(local.a, local.a)`) +
				"locals {\na = [local.b.c, local.a]\nb = { c = { body_regexp = 1 } }\n}", ":7 " + typo,
		},
		"default.tf":  {gate("http = var.a") + `variable "a" { default = [{ body_regexp = 1 }] }`, typo},
		"reshaped.tf": {gate(`http = [for c in [{ name = 1 }] : { url = c.name }]`), ""},
		"json.tf.json": {
			`{"ephemeral": {"readiness_endpoint_gate": {"g": {"http": [{"body_regexp": 1}]}}}}`, ":1 " + typo,
		},
		"action.tf": {
			"action \"readiness_endpoint_gate\" \"g\" {\nconfig {\nhttp = [{ body_regexp = 1 }]\n}\n}", typo,
		},
		"provider.tf": {`provider "readiness" { databricks = { tokn = 1 } }`, `Did you mean "token"?`},
		"on-gate.tf":  {`provider "readiness" { databricks = { host = 1 } }`, "It belongs on the gate"},
		"far.tf":      {gate(`dns = [{ zone = 1 }]`), "Its keys are name, server, type, values, within_cidrs."},
		"depends.tf": {
			gate(`when = "destroy"`) + `data "a" "b" { depends_on = [readiness_endpoint_gate.g] }`,
			":5 data.a.b depends directly on readiness_endpoint_gate.g,",
		},
		"on-create.tf": {gate("") + `data "a" "b" { depends_on = [readiness_endpoint_gate.g] }`, ""},
		"refers.tf":    {gate(`when = "destroy"`) + `data "a" "b" { c = readiness_endpoint_gate.g[0].id }`, "(deferred-data-source)"},
		"indirect.tf":  {gate("") + `data "a" "b" { depends_on = [terraform_data.ready] }`, ""},
		"trial.tf":     {`resource "readiness_lro_wait" "g" { trial_for = "30s" }`, ""},
		"no-trial.tf":  {`resource "readiness_lro_wait" "g" { trial_for = null }`, "(missing-triggers)"},
		"triggers.tf":  {`resource "readiness_lro_wait" "g" {}`, "readiness_lro_wait.g has no triggers"},
		"empty.tf":     {`resource "readiness_lro_wait" "g" { triggers = {} }`, "(missing-triggers)"},
		"cluster.tf":   {`resource "readiness_mount_cluster" "g" {}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			problems := problemsIn(t, testenv.File(t, name, test[0]))
			testenv.Contains(t, problems, test[1])
			testenv.Equal(t, strings.Count(problems, "\n"), min(len(test[1]), 1))
		})
	}
}

func TestLintFindsNoWrongKeyInTheExamples(t *testing.T) {
	testenv.Lacks(t, problemsIn(t, filepath.Join(testenv.Repository(), "examples")), "has no key", "depends directly")
}

func TestAModuleBehindAGate(t *testing.T) {
	const gates = `
resource "readiness_drain_gate" "g" { triggers = { id = 1 } }
resource "readiness_lro_wait" "g" { triggers = { id = 1 } }
resource "terraform_data" "between" { depends_on = [readiness_drain_gate.g, terraform_data.between] }
`
	const lookup, waits = `data "a" "b" {}`, "depends_on = [readiness_drain_gate.g]"
	for _, c := range []struct {
		argument, child string
		problems        int
	}{
		{waits, lookup, 1},
		{waits, `module "n" { source = "./n" }`, 1},
		{"depends_on = [terraform_data.between]", lookup, 1},
		{waits, `module "self" { source = "./" }`, 0},
		{waits, `module "remote" { source = "a/b/c" }`, 0},
		{"depends_on = [readiness_lro_wait.g]", lookup, 0},
		{"ready = readiness_drain_gate.g.id", lookup, 0},
	} {
		t.Chdir(t.TempDir())
		testenv.NoError(t, os.MkdirAll("m/n", 0o750))
		testenv.NoError(t, os.WriteFile("m/n/main.tf", []byte(lookup), 0o600))
		testenv.NoError(t, os.WriteFile("m/main.tf", []byte(c.child), 0o600))
		root := gates + "module \"m\" {\nsource = \"./m\"\n" + c.argument + "\n}\n"
		testenv.NoError(t, os.WriteFile("main.tf", []byte(root), 0o600))
		testenv.Equal(t, strings.Count(problemsIn(t, "."), "module.m has a data source"), c.problems)
	}
}
