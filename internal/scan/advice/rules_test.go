package advice_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/testenv"
)

// waitsIn scans files that are written on one line each, with "; " for a line break.
func waitsIn(t *testing.T, files map[string]string) []*advice.Wait {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		testenv.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o750))
		testenv.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "; ", "\n")), 0o600))
	}
	modules, problems, err := module.Load([]string{dir})
	testenv.NoError(t, err)
	testenv.Equal(t, fmt.Sprint(problems), "[]")
	return advice.FindWaits(modules)
}

func block(address string, arguments ...string) string {
	head := `resource "` + strings.Replace(address, ".", `" "`, 1) + `"`
	if name, isData := strings.CutPrefix(address, "data."); isData {
		head = `data "` + strings.Replace(name, ".", `" "`, 1) + `"`
	}
	return head + " {; " + strings.Join(arguments, "; ") + "; }; "
}

const waits = "depends_on = [time_sleep.s]"

func sleepAfter(addresses string, arguments ...string) string {
	return block("time_sleep.s", append(arguments, `create_duration = "1m"`, "depends_on = ["+addresses+"]")...)
}

// wantValidGate reads a proposal as the provider would, with each reference unknown.
func wantValidGate(t *testing.T, w *advice.Wait) {
	t.Helper()
	file, problems := hclsyntax.ParseConfig([]byte(w.Proposal.Body), "", hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatalf("%s\n%s", problems, w.Proposal.Body)
	}
	var object func(*hclsyntax.Body) cty.Value
	object = func(body *hclsyntax.Body) cty.Value {
		fields := map[string]cty.Value{}
		for name, attribute := range body.Attributes {
			fields[name], _ = attribute.Expr.Value(nil)
		}
		for _, nested := range body.Blocks {
			fields[nested.Type] = cty.TupleVal([]cty.Value{object(nested.Body)})
		}
		return cty.ObjectVal(fields)
	}
	definition := all.Definitions[slices.IndexFunc(all.Definitions, func(d *gate.Definition) bool {
		return "readiness_"+d.Name == w.Gate
	})]
	if w.Proposal.Missing == "" {
		testenv.NoError(t, definition.Read(object(file.Body.(*hclsyntax.Body)), gate.AsResource).Problems.Err())
	}
}

func TestCausesAndDrafts(t *testing.T) {
	vault := block("azurerm_key_vault.v") + block("data.azurerm_client_config.me")
	roleFor := func(principal string, more ...string) string {
		return block("azurerm_role_assignment.r",
			append(more, "scope = azurerm_key_vault.v.id", "principal_id = "+principal)...)
	}
	mine, identity := roleFor("data.azurerm_client_config.me.object_id"), block("azurerm_user_assigned_identity.i")
	theirs := identity + roleFor("azurerm_user_assigned_identity.i.principal_id")
	secret := block("azurerm_key_vault_secret.x", "key_vault_id = azurerm_key_vault.v.id", waits)
	awsRole := block("aws_iam_role.r") + block("aws_iam_role_policy.p", "role = aws_iam_role.r.id")
	credentials := block("databricks_mws_credentials.c", "role_arn = aws_iam_role.r.arn",
		"depends_on = [resource.time_sleep.s]")
	onDestroy := func(after string) string {
		return block("time_sleep.s", `destroy_duration = "15m"`, "depends_on = ["+after+"]")
	}
	script := func(command string) string {
		return block("null_resource.s", "depends_on = [azurerm_role_assignment.r]",
			`provisioner "local-exec" { command = `+command+` }`)
	}

	for name, c := range map[string]struct {
		code   string
		advice advice.Advice
		// draft is a part of the body. missing is a part of what is missing, and empty for a whole proposal.
		rule, draft, missing string
	}{
		"its own role": {
			vault + mine + sleepAfter("azurerm_role_assignment.r") + secret,
			advice.Replace, "own-azure-role", "url = azurerm_key_vault.v.vault_uri", "",
		},
		"through a local and an empty resource": {
			vault + mine + `locals { role = azurerm_role_assignment.r.id }; ` +
				block("null_resource.n", "triggers = { a = local.role }") + sleepAfter("null_resource.n") + secret,
			advice.Replace, "own-azure-role", "key_vault {", "",
		},
		"an identity's role, then a key": {
			vault + theirs + sleepAfter("azurerm_role_assignment.r") + secret,
			advice.Replace, "other-azure-role", "id = azurerm_role_assignment.r.id", "",
		},
		"the same count": {
			vault + roleFor("var.who", "count = var.n") + sleepAfter("azurerm_role_assignment.r", "count = var.n"),
			advice.Replace, "other-azure-role", "azurerm_role_assignment.r[count.index].id", "",
		},
		"roles that may be none": {
			vault + roleFor("each.value", "for_each = var.who") + sleepAfter("azurerm_role_assignment.r"),
			advice.Replace, "other-azure-role", "dynamic", "is empty",
		},
		"a role and something else": {
			vault + mine + block("azurerm_cosmosdb_account.c") +
				sleepAfter("azurerm_role_assignment.r, azurerm_cosmosdb_account.c") + secret,
			advice.Replace, "own-azure-role", "key_vault {", "also wait for azurerm_cosmosdb_account.c",
		},
		"a blob": {
			mine + vault + block("azurerm_storage_account.a") + sleepAfter("azurerm_role_assignment.r") +
				block("azurerm_storage_blob.b", "storage_account_name = azurerm_storage_account.a.name",
					`storage_container_name = "data"`, waits),
			advice.Replace, "own-azure-role", "primary_blob_endpoint", "",
		},
		"a container that comes after the wait": {
			mine + vault + block("azurerm_storage_account.a") + sleepAfter("azurerm_role_assignment.r") +
				block("azurerm_storage_container.c", waits) +
				block("azurerm_storage_blob.b", "storage_account_name = azurerm_storage_account.a.name",
					"storage_container_name = azurerm_storage_container.c.name", waits),
			advice.Replace, "own-azure-role", "TODO", "container's URL",
		},
		"an azapi role": {
			block("azapi_resource.r", `type = "Microsoft.Authorization/roleAssignments@2022-04-01"`) +
				sleepAfter("azapi_resource.r"),
			advice.Replace, "other-azure-role", "azapi_resource.r.id", "",
		},

		"a new identity, then its role": {
			identity + sleepAfter("azurerm_user_assigned_identity.i") + block("azurerm_role_assignment.r", waits),
			advice.Delete, "new-principal-role", "", "",
		},
		"a system identity, then its role": {
			block("azurerm_linux_web_app.a") + sleepAfter("azurerm_linux_web_app.a") +
				block("azurerm_role_assignment.r", "principal_id = azurerm_linux_web_app.a.identity[0].principal_id",
					waits),
			advice.Delete, "new-principal-role", "", "",
		},
		"a new identity, then something else": {
			identity + sleepAfter("azurerm_user_assigned_identity.i") + block("azurerm_role_assignment.r", waits) +
				block("azurerm_kubernetes_cluster.k", waits),
			advice.Keep, "entra-replication", "", "",
		},
		"a management group": {
			block("azurerm_management_group.m") + mine + vault +
				sleepAfter("azurerm_management_group.m, azurerm_role_assignment.r"),
			advice.Keep, "azure-governance", "", "",
		},

		"a cross-account role": {
			awsRole + sleepAfter("aws_iam_role_policy.p") + credentials,
			advice.Replace, "cross-account-role", "cross_account_role_arn = aws_iam_role.r.arn", "",
		},
		"a sleep that follows nothing": {
			awsRole + block("null_resource.n") + sleepAfter("null_resource.n") + credentials,
			advice.Replace, "cross-account-role", "aws_iam_role.r.arn", "follows no resource",
		},
		"a role for Lambda": {
			awsRole + sleepAfter("aws_iam_role_policy.p") + block("aws_lambda_function.f", waits),
			advice.Keep, "aws-iam", "", "",
		},
		"an external location": {
			awsRole + `variable "workspace_url" {}; ` + sleepAfter("aws_iam_role_policy.p") +
				block("databricks_external_location.l", `name = "lake"`, `url = "s3://lake"`, `credential_name = "c"`,
					waits),
			advice.Replace, "catalog-storage", `external_location = "lake"`, "",
		},
		"a workspace": {
			block("azurerm_databricks_workspace.w") + sleepAfter("azurerm_databricks_workspace.w") +
				block("databricks_cluster.c", waits),
			advice.Replace, "new-workspace", "azure_workspace_resource_id = azurerm_databricks_workspace.w.id", "",
		},
		"a workspace, then its endpoint": {
			block("azurerm_databricks_workspace.w") + sleepAfter("azurerm_databricks_workspace.w") +
				block("azurerm_private_endpoint.p", waits),
			advice.Keep, "arm-no-preset", "", "",
		},
		"a metastore": {
			`provider "databricks" { host = "https://accounts.azuredatabricks.net" }; ` +
				block("databricks_metastore_assignment.m") + sleepAfter("databricks_metastore_assignment.m") +
				block("databricks_mws_permission_assignment.p", waits),
			advice.Replace, "metastore-assignment", "accounts.azuredatabricks.net", "",
		},
		"a permission assignment": {
			`variable "workspace_url" {}; ` + block("databricks_group.g") +
				block("databricks_mws_permission_assignment.p", "principal_id = databricks_group.g.id") +
				sleepAfter("databricks_mws_permission_assignment.p"),
			advice.Replace, "permission-assignment", "groups = [databricks_group.g.display_name]", "",
		},
		"an endpoint rule": {
			block("databricks_mws_ncc_private_endpoint_rule.e") +
				sleepAfter("databricks_mws_ncc_private_endpoint_rule.e"),
			advice.Replace, "serverless-endpoint", "rule_id", "console's host",
		},

		"a preset": {
			block("azurerm_virtual_hub.h") + sleepAfter("azurerm_virtual_hub.h"),
			advice.Replace, "arm-preset", "virtual_hub_routing", "",
		},
		"no preset": {
			block("azurerm_recovery_services_vault.r") + sleepAfter("azurerm_recovery_services_vault.r"),
			advice.Keep, "arm-no-preset", "", "",
		},
		"private DNS": {
			vault + block("azurerm_private_endpoint.p") + sleepAfter("azurerm_private_endpoint.p") + secret,
			advice.Replace, "dns", "within_cidrs", "name to look up",
		},
		"a subnet": {
			block("azurerm_subnet.n") + onDestroy("azurerm_subnet.n") +
				block("azurerm_container_app_environment.e", waits),
			advice.Replace, "subnet-drain", "[azurerm_subnet.n.id]", "",
		},
		"a subnet with another user": {
			block("azurerm_subnet.n") + onDestroy("azurerm_subnet.n") +
				block("azurerm_container_app_environment.e", waits) +
				block("azurerm_network_interface.x", "subnet_id = azurerm_subnet.n.id"),
			advice.Replace, "subnet-drain", "subnet_ids", "azurerm_network_interface.x",
		},
		"a lock": {
			vault + onDestroy("azurerm_key_vault.v") +
				block("azurerm_management_lock.l", "scope = azurerm_key_vault.v.id", waits),
			advice.Replace, "azure-lock", "no_locks", "",
		},
		"other teardown": {
			vault + mine + onDestroy("azurerm_role_assignment.r") + secret,
			advice.Keep, "teardown-order", "", "",
		},
		"behind its gate": {
			block("readiness_access_gate.s") + sleepAfter("readiness_access_gate.s") + credentials,
			advice.Keep, "already-gated", "", "",
		},

		"a VPC": {
			block("aws_vpc.v") + onDestroy("aws_vpc.v") + block("databricks_mws_workspaces.w", waits),
			advice.Replace, "ec2-drain", "aws_vpc.v.id", "no other workspace",
		},
		"no dependency": {
			sleepAfter(""),
			advice.Keep, "no-dependency", "", "",
		},
		"anything else": {
			block("a_b.c") + sleepAfter("a_b.c"),
			advice.Keep, "unknown", "", "",
		},

		"a script that polls a feature": {
			script(`"until az feature show;do sleep 5;done"`),
			advice.Replace, "polled-registration", "feature_registration", "feature's id",
		},
		"a script that sleeps": {
			vault + theirs + script(`"echo waiting && sleep 30"`),
			advice.Replace, "other-azure-role", "role_assignment {", "",
		},
		"a script that works": {
			vault + theirs + script(`"sleep 30 && az vm restart"`),
			advice.Keep, "other-script", "", "",
		},
		"a script that polls": {
			script(`"until curl -f https://${var.name}/health;do sleep 5;done"`),
			advice.Replace, "polled-endpoint", `"https://${var.name}/health"`, "whatever else",
		},
		"a script that retries": {
			script(`"until curl -X POST https://a.example.test;do sleep 5;done"`),
			advice.Keep, "other-script", "", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			found := waitsIn(t, map[string]string{"main.tf": c.code})
			if len(found) != 1 {
				t.Fatalf("found %d waits", len(found))
			}
			w := found[0]
			testenv.Equal(t, w.Advice, c.advice)
			testenv.Equal(t, w.Rule, c.rule)
			if hasProposal := w.Proposal != nil; hasProposal != (c.advice == advice.Replace) {
				t.Errorf("the advice is %s, but the proposal is %+v", w.Advice, w.Proposal)
			}
			if w.Proposal != nil {
				testenv.Contains(t, w.Proposal.Body, c.draft)
				testenv.Contains(t, w.Proposal.Missing, c.missing)
				if c.missing == "" {
					testenv.Equal(t, w.Proposal.Missing, "")
				}
				wantValidGate(t, w)
			}
		})
	}
}

func TestCausesAreFollowedThroughModules(t *testing.T) {
	found := waitsIn(t, map[string]string{
		"main.tf": block("aws_iam_role.r") +
			`module "pause" {; source = "./pause"; arn = aws_iam_role.r.arn; }; module "account" {; source = ` +
			`"./account"; arn = module.pause.arn; }`,
		"pause/main.tf": `variable "arn" {}; variable "wait" {; type = object({ create = optional(string, ` +
			`"45s") }); default = {}; }; ` +
			block("time_sleep.s", "create_duration = var.wait.create", "triggers = { arn = var.arn }") +
			`output "arn" { value = time_sleep.s.triggers.arn }`,
		"account/main.tf": `variable "arn" {}; ` + block("databricks_mws_credentials.c", "role_arn = var.arn") +
			block("aws_s3_bucket.unrelated"),
	})
	testenv.Equal(t, fmt.Sprintln(found[0].Gate, *found[0].CreateSeconds, found[0].Defers),
		"readiness_account_gate 45 true\n")
}

func TestWhichScriptsWaitAndForHowLong(t *testing.T) {
	for command, want := range map[string]string{
		`"sleep 2m"`:                                 "120",
		`"Start-Sleep -Seconds 30"`:                  "30",
		`"sleep ${var.n}"`:                           "7",
		`"sleep 1 && sleep 2"`:                       "3",
		`"timeout /t 5"`:                             "5",
		`"sleep ${aws_x.y.n}"`:                       "unknown",
		`"curl --retry 5 https://a"`:                 "unknown",
		`"kubectl wait --for=condition=Ready pod/a"`: "unknown",
		`"for i in 1 2;do sleep 5;done"`:             "unknown",
		`"echo asleep 5"`:                            "none",
		`"# sleep 5\nls"`:                            "none",
		`"./deploy.sh"`:                              "none",
	} {
		got := "none"
		for _, w := range waitsIn(t,
			map[string]string{"main.tf": `variable "n" { default = 7 }; ` +
				block("terraform_data.s", `provisioner "local-exec" { command = `+command+` }`)}) {
			if got = "unknown"; w.CreateSeconds != nil {
				got = fmt.Sprint(*w.CreateSeconds)
			}
		}
		testenv.Equal(t, command+" "+got, command+" "+want)
	}
}

func TestCyclesAndDoublingLocalsEnd(t *testing.T) {
	locals := `locals {; loop = local.loop; l0 = "1"; `
	for i := range 60 {
		locals += fmt.Sprintf(`l%d = "${local.l%d}${local.l%[2]d}"; `, i+1, i)
	}
	found := waitsIn(t, map[string]string{"main.tf": locals + `}; module "self" { source = "./" }; ` +
		block("time_sleep.s", "create_duration = local.l60", "destroy_duration = local.loop",
			"depends_on = [module.self, time_sleep.s]")})
	testenv.Equal(t, fmt.Sprintln(found[0].Advice, found[0].CreateSeconds, found[0].WaitsOnDestroy),
		"keep <nil> true\n")
}
