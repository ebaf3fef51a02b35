//go:build compat

package provider_test

import (
	"cmp"
	"fmt"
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

func waitsIn(t *testing.T, dir string) []*advice.Wait {
	t.Helper()
	modules, problems, err := module.Load([]string{dir})
	testenv.NoError(t, err)
	testenv.Equal(t, len(problems), 0)
	return advice.FindWaits(modules)
}

func rewriteAll(t *testing.T, waits []*advice.Wait) {
	t.Helper()
	rewrite.Options{}.Assess(waits)
	for _, w := range waits {
		if !w.Rewritable {
			t.Errorf("%s is not rewritable: %s %s", w.Address, w.Reason, w.Obstacle)
		}
	}
	edits, _, err := rewrite.Options{}.Plan(waits)
	testenv.NoError(t, err)
	testenv.NoError(t, rewrite.Apply(edits))
}

func TestCompatARewriteReplacesNothing(t *testing.T) {
	t.Parallel()
	mirrorTime(t)
	const sleep = "resource \"time_sleep\" \"this\" {\n  create_duration = \"1ms\"\n  depends_on      = [terraform_data.server]\n%s}\n"
	const call = "module \"m\" {\nsource = \"./%s\"\ndepends_on = [time_sleep.this]\n}\n"
	plain := fmt.Sprintf(sleep, "")
	for name, test := range map[string]struct{ config, earlier, want string }{
		"moved": {want: "0 to add, 5 to change, 0 to destroy", config: fmt.Sprintf(sleep, "triggers = { kept = 1 }\n") + `
resource "time_sleep" "counted" {
  count           = 2
  create_duration = "1ms"
  triggers        = tomap({ kept = count.index })
}
resource "time_sleep" "each" {
  for_each        = toset(["a", "b"])
  create_duration = "1ms"
  triggers        = { kept = each.key }
}
resource "terraform_data" "user" {
  triggers_replace = ["${time_sleep.this.id}!", time_sleep.this.triggers.kept, time_sleep.counted[*].id, time_sleep.each["a"].triggers]
  lifecycle { replace_triggered_by = [time_sleep.this, time_sleep.counted[0]] }
}`},
		"after an earlier move": {
			want: "0 to add, 1 to change, 0 to destroy", earlier: strings.Replace(plain, "this", "old", 1),
			config: plain + "moved {\nfrom = time_sleep.old\nto = time_sleep.this\n}\n",
		},
		"above a data source":                {want: "1 to add, 0 to change, 0 to destroy", config: plain + lookupAfter(t, "time_sleep.this")},
		"above a module with no data source": {want: "1 to add, 0 to change, 0 to destroy", config: plain + fmt.Sprintf(call, "plain")},
		"refused above a module with one":    {config: plain + fmt.Sprintf(call, "reads")},
		"refused above a local":              {config: plain + "locals { ready = time_sleep.this.id }\n" + lookupAfter(t, "local.ready")},
		"a wait on destroy":                  {want: "1 to add, 0 to change, 0 to destroy", config: fmt.Sprintf(sleep, "destroy_duration = \"1ms\"\n")},
		"the whole object":                   {want: "1 to add, 0 to change, 0 to destroy", config: plain + `resource "terraform_data" "user" { triggers_replace = time_sleep.this }`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := fmt.Sprintf("resource \"terraform_data\" \"server\" { input = %q }\n", testenv.Workspace(t).Address())
			project := testenv.BareProject(t, server+cmp.Or(test.earlier, test.config))
			project.Write("versions.tf", "")
			for dir, config := range map[string]string{"plain": `resource "terraform_data" "user" {}`, "reads": lookupAfter(t, "")} {
				testenv.NoError(t, os.Mkdir(filepath.Join(project.Dir, dir), 0o750))
				project.Write(dir+"/main.tf", config)
			}
			project.Run("init")
			project.Run("apply")
			project.Write("main.tf", server+test.config)

			// No cloud resource can be applied here, so the test names the gate.
			waits := waitsIn(t, project.Dir)
			for _, w := range waits {
				w.Advice, w.Gate, w.Proposal = advice.Replace, "readiness_endpoint_gate", &advice.Proposal{
					Body:     "tcp = [{ address = terraform_data.server.output }]\nstable_for = \"0s\"",
					Triggers: map[string]string{"server": "terraform_data.server.id"},
				}
			}
			if test.want == "" {
				rewrite.Options{}.Assess(waits)
				testenv.Contains(t, waits[0].Obstacle, "would defer data sources", "-target")

				// By hand, the gate above the sleep does replace the user, unless it is applied first.
				project.Write("versions.tf", testenv.Requirement)
				project.Write("main.tf", server+rewrite.Options{}.Draft(waits[0])+strings.Replace(test.config, "[terraform_data.server]", "[readiness_endpoint_gate.this]", 1))
				project.Run("init")
				testenv.Contains(t, project.Run("plan"), userIsLost)
				project.Run("apply", "-target=readiness_endpoint_gate.this")
				project.Run("plan", "-detailed-exitcode")
				return
			}
			rewriteAll(t, waits)
			project.Run("init")
			plan := project.Run("plan")
			testenv.Contains(t, plan, test.want)
			testenv.Lacks(t, plan, "# data.", "# module.m", "is dropped")
			project.Run("apply")
			project.Run("plan", "-detailed-exitcode")
		})
	}
}

// Only validate runs, since a plan would sign in to the clouds.
func TestCompatRewrittenCodeIsValidForTheRealProviders(t *testing.T) {
	t.Parallel()
	mirrorTime(t)
	databricksBlock := regexp.MustCompile(`(?ms)^(provider|resource) "databricks.*?^}\n`)
	dependsOn := regexp.MustCompile(`depends_on .*\n`)
	for _, test := range []struct {
		fixture, provider string
		gates             []string
	}{
		{"azure.tf", "azurerm", []string{`"readiness_access_gate" "secrets" { count`, `"readiness_access_gate" "app" { for_each`, `"readiness_workspace_gate" "workspace"`}},
		{"aws.tf", "aws", []string{`"readiness_account_gate" "role"`}},
	} {
		t.Run(test.provider, func(t *testing.T) {
			mirrorCloud(t, test.provider)
			project := testenv.BareProject(t, string(made(os.ReadFile(filepath.Join("testdata", "rewrite", test.fixture)))))
			project.Write("versions.tf", "")
			rewriteAll(t, waitsIn(t, project.Dir))
			testenv.Contains(t, project.Read("main.tf"), test.gates...)
			for _, w := range waitsIn(t, project.Dir) {
				testenv.Equal(t, w.Advice, advice.Keep)
			}
			project.Run("fmt", "-check", "-diff")

			// The Databricks provider is not among the pinned tools, so a stand-in keeps each block's depends_on.
			project.Write("main.tf", databricksBlock.ReplaceAllStringFunc(project.Read("main.tf"), func(block string) string {
				if strings.HasPrefix(block, "provider") {
					return ""
				}
				return "resource \"terraform_data\" \"databricks\" {\n" + dependsOn.FindString(block) + "}\n"
			}))
			project.Run("init")
			testenv.Contains(t, project.Run("validate"), "The configuration is valid")
		})
	}
}
