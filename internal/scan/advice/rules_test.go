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

var (
	vault       = block("azurerm_key_vault.v") + block("data.azurerm_client_config.me")
	mine        = roleFor("data.azurerm_client_config.me.object_id")
	identity    = block("azurerm_user_assigned_identity.i")
	theirs      = identity + roleFor("azurerm_user_assigned_identity.i.principal_id")
	secret      = block("azurerm_key_vault_secret.x", "key_vault_id = azurerm_key_vault.v.id", waits)
	awsRole     = block("aws_iam_role.r") + block("aws_iam_role_policy.p", "role = aws_iam_role.r.id")
	credentials = accountProvider + block("databricks_mws_credentials.c", "role_arn = aws_iam_role.r.arn",
		"depends_on = [resource.time_sleep.s]")
)

func roleFor(principal string, more ...string) string {
	return block("azurerm_role_assignment.r",
		append(more, "scope = azurerm_key_vault.v.id", "principal_id = "+principal)...)
}

func onDestroy(after string) string {
	return block("time_sleep.s", `destroy_duration = "15m"`, "depends_on = ["+after+"]")
}

func script(command string) string {
	return block("null_resource.s", "depends_on = [azurerm_role_assignment.r]",
		`provisioner "local-exec" { command = `+command+` }`)
}

type adviceCase struct {
	code   string
	advice advice.Advice
	// draft is a part of the body. caveat is a part of what is missing or in doubt, and empty if nothing is.
	rule, draft, caveat string
}

func testAdvice(t *testing.T, cases map[string]adviceCase) {
	for name, c := range cases {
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
				caveat := w.Proposal.Missing + w.Proposal.Doubt
				testenv.Contains(t, caveat, c.caveat)
				if c.caveat == "" {
					testenv.Equal(t, caveat, "")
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
