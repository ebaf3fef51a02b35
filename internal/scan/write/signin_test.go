package write_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/rewrite"
	"terraform-provider-readiness/internal/testenv"
)

// guarding is a sleep with a resource behind it. The sleep's name begins with its gate's kind.
func guarding(name, resourceType, provider string) string {
	if provider != "" {
		provider = "provider = " + provider + "\n"
	}
	return fmt.Sprintf("resource \"time_sleep\" %q {\ncreate_duration = \"1s\"\n}\n"+
		"resource %q %[1]q {\n%[3]sdepends_on = [time_sleep.%[1]s]\n}\n", name, resourceType, provider)
}

// blockOf takes its arguments with "; " between them.
func blockOf(kind, name, arguments string) string {
	return fmt.Sprintf("%s %q {\n%s\n}\n", kind, name, strings.ReplaceAll(arguments, "; ", "\n"))
}

func signInWaits(t *testing.T, content files) []*advice.Wait {
	t.Helper()
	for name, text := range content {
		if strings.HasSuffix(name, ".tf") {
			content[name] = string(hclwrite.Format([]byte(text)))
		}
	}
	waits := load(t, content)
	for _, w := range waits {
		kind, _, _ := strings.Cut(w.Block.Labels[1], "_")
		w.Gate = "readiness_" + kind + "_gate"
		w.Proposal.Body = map[string]string{"drain": "aws = { vpc_id = x.y.id }"}[kind]
	}
	return waits
}

// signedIn gives the warnings, and then each changed file after its name.
func signedIn(t *testing.T, options rewrite.Options, waits []*advice.Wait) string {
	t.Helper()
	options.Assess(waits)
	for _, w := range waits {
		testenv.Equal(t, w.Obstacle, "")
	}
	edits, warnings, err := options.Plan(waits)
	testenv.NoError(t, err)
	output := strings.Join(warnings, "\n")
	for _, edit := range edits {
		testenv.Equal(t, string(edit.After), string(hclwrite.Format(edit.After)))
		output += "\n" + edit.Path + ":\n" + string(edit.After)
	}
	return output
}

var (
	accountSleep = guarding("account", "databricks_mws_credentials", "")
	robot        = blockOf("provider", "databricks", "client_id = var.id; client_secret = var.secret")
)

func TestTheSignInIsCarriedOver(t *testing.T) {
	const robotTwin = `databricks = { client_id = var.id client_secret = var.secret }`
	aliased := func(alias string) string {
		return blockOf("provider", "databricks", fmt.Sprintf("alias = %q; profile = %[1]q", alias))
	}
	call := func(name, source, more string) string {
		return blockOf("module", name, fmt.Sprintf("source = %q; %s", source, more))
	}
	for name, test := range map[string]struct {
		files      files
		want, lack []string
	}{
		"in the root": {files{"main.tf": robot + accountSleep}, []string{`provider "readiness" { ` + robotTwin},
			[]string{"alias"}},
		"nothing to carry": {files{"main.tf": blockOf("provider", "databricks", "host = var.h; account_id = var.a") +
			accountSleep},
			nil, []string{`provider "readiness"`, "out of sight"}},
		"the alias in use": {files{"main.tf": robot + aliased("mws") +
			guarding("account", "databricks_mws_networks", "databricks.mws")},
			[]string{`provider "readiness" { databricks = { profile = "mws" } }`}, []string{robotTwin}},
		"a policy document signs in nowhere": {files{
			"main.tf": aliased("ws") + "resource \"time_sleep\" \"workspace\" {}\n" + call("m", "./m",
				"depends_on = [time_sleep.workspace]; providers = { databricks.ws = databricks.ws }"),
			"m/main.tf": "data \"databricks_aws_bucket_policy\" \"p\" {}\n" +
				"resource \"databricks_job\" \"j\" { provider = databricks.ws }\n",
		}, []string{`provider "readiness" { databricks = { profile = "ws" } }`}, nil},
		"two identities": {files{"main.tf": robot + aliased("ws") + accountSleep +
			guarding("workspace", "databricks_job", "databricks.ws")},
			[]string{robotTwin, `alias = "databricks_ws" databricks = { profile = "ws" }`,
				`"workspace" { provider = readiness.databricks_ws`}, nil},
		"a gate that needs the environment keeps it": {files{"main.tf": aliased("ws") + accountSleep +
			guarding("workspace", "databricks_job", "databricks.ws")},
			[]string{`alias = "databricks_ws"`}, []string{`"account" { provider`}},
		"two levels and two roots": {files{
			"a/main.tf": robot + call("m", "../m", ""), "b/main.tf": aliased("b") +
				call("m", "../m", "providers = { databricks = databricks.b }"),
			"m/main.tf": call("n", "../n", ""), "n/main.tf": accountSleep,
		}, []string{"n may have callers that were not scanned", "a/main.tf:", robotTwin,
			`source = "readiness/readiness"`, "b/main.tf:", `databricks = { profile = "b" }`,
			"readiness = readiness }", "n/main.tf:"}, nil},
		"two calls": {files{
			"main.tf": robot + aliased("b") + call("a", "./m", "") +
				call("b", "./m", "providers = { databricks = databricks.b }"),
			"m/main.tf": accountSleep,
		}, []string{robotTwin, `alias = "databricks_b"`,
			"databricks = databricks.b readiness = readiness.databricks_b"}, nil},
		"two identities in a child": {files{
			"main.tf":   robot + aliased("b") + call("m", "./m", "providers = { databricks.ws = databricks.b }"),
			"m/main.tf": accountSleep + guarding("workspace", "databricks_job", "databricks.ws"),
		}, []string{"must now pass readiness.databricks_ws", "configuration_aliases = [readiness.databricks_ws]",
			"readiness.databricks_ws = readiness.databricks_b"}, nil},
		"another local name": {files{
			"main.tf": "terraform {\nrequired_providers {\ndbx = { source = \"databricks/databricks\" }\n}\n}\n" +
				strings.Replace(robot, "databricks", "dbx", 1) + call("m", "./m", ""),
			"m/main.tf": accountSleep,
		}, []string{robotTwin}, nil},
		"an override": {files{"main.tf": robot + accountSleep,
			"override.tf": blockOf("provider", "databricks", "client_id = var.other")},
			[]string{"client_id = var.other"}, nil},
		"aws": {files{"main.tf": blockOf("provider", "aws",
			`region = "eu-west-1"; max_retries = 3; assume_role {; role_arn = var.role; session_name = "a"; }`) +
			guarding("drain", "aws_subnet", "")}, []string{`aws = { region = "eu-west-1" role_arn = var.role }`}, nil},
		"azapi": {files{"main.tf": blockOf("provider", "azapi",
			`environment = "china"; oidc_azure_service_connection_id = var.c; client_secret = file("a")`) +
			guarding("access", "azapi_resource", "")},
			[]string{`azure = { environment = "china" ado_pipeline_service_connection_id = var.c`,
				`client_secret = file("a") }`}, nil},
		"an existing block with a sign-in": {files{"main.tf": robot + accountSleep +
			blockOf("provider", "readiness", `databricks = { profile = "p" }`)},
			[]string{"which is left as it is"}, []string{robotTwin}},
		"an existing block with the same": {files{"main.tf": robot + accountSleep +
			blockOf("provider", "readiness", `databricks = {; client_id = var.id; client_secret = var.secret; }`)},
			nil, []string{"left as it is", "alias"}},
		"an existing block without": {files{"main.tf": robot + accountSleep +
			blockOf("provider", "readiness", `ca_file = "a"`)},
			[]string{`alias = "databricks" ` + robotTwin + ` ca_file = "a"`, "provider = readiness.databricks"}, nil},
		"another gate before the secret": {files{"main.tf": blockOf("provider", "databricks",
			"token = vault_secret.endpoint.value") +
			accountSleep + guarding("endpoint", "vault_secret", "")}, []string{"provider = readiness.databricks"}, nil},
		"callers out of sight": {files{"main.tf": blockOf("variable", "v", "") + accountSleep},
			[]string{"out of sight", `provider "readiness" { databricks = { ... } }`}, nil},
		"terragrunt": {files{"main.tf": accountSleep, "terragrunt.hcl": ""}, []string{"Terragrunt's generate blocks"},
			nil},
	} {
		t.Run(name, func(t *testing.T) {
			output := signedIn(t, rewrite.Options{}, signInWaits(t, test.files))
			testenv.Contains(t, output, test.want...)
			testenv.Lacks(t, output, test.lack...)
		})
	}
}

func TestASignInThatCannotBeCarriedIsOnlyTried(t *testing.T) {
	with := func(arguments string) string { return blockOf("provider", "databricks", arguments) }
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"a literal": {files{"main.tf": with(`token = "hunter2"`) + accountSleep}, "its token is a literal secret"},
		"a fallback": {files{"main.tf": with(`token = coalesce(var.t, "hunter2")`) + accountSleep},
			"its token is a literal secret"},
		"no counterpart": {files{"main.tf": with(`azure_login_app_id = var.a`) + accountSleep},
			"its azure_login_app_id has no counterpart"},
		"a bad value": {files{"main.tf": with(`auth_type = "external-browser"`) + accountSleep},
			"a gate does not accept"},
		"generated": {files{"p.tf": "# Generated by Terragrunt. Sig: a\n" + robot, "main.tf": accountSleep},
			"Terragrunt generates p.tf"},
		"a chain of roles": {files{"main.tf": blockOf("provider", "aws",
			"assume_role {; role_arn = var.a; }; assume_role {; role_arn = var.b; }") +
			guarding("drain", "aws_subnet", "")}, "its assume_role has no counterpart"},
		"a cycle through an output": {files{
			"main.tf": with("token = local.token") + "locals {\ntoken = module.m.token\n}\n" +
				blockOf("module", "m", `source = "./m"`),
			"m/main.tf": accountSleep + blockOf("output", "token", "value = databricks_mws_credentials.account.id"),
		}, "could make a cycle"},
	} {
		t.Run(name, func(t *testing.T) {
			waits := signInWaits(t, test.files)
			rewrite.Options{}.Assess(waits)
			testenv.Contains(t, waits[0].Obstacle, test.want, `Add provider "readiness"`, "--trial")
			output := signedIn(t, rewrite.Options{Trial: true}, waits)
			testenv.Contains(t, output, test.want)
			testenv.Lacks(t, output, "Gates sign in like")
			testenv.Equal(t, strings.Count(waits[0].Obstacle+output, "hunter2"),
				strings.Count(test.files["main.tf"], "hunter2"))
		})
	}
}
