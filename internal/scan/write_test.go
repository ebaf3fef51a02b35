package scan_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan"
	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/write"
	"terraform-provider-readiness/internal/testenv"
)

type files map[string]string

const (
	workspace = `resource "azurerm_databricks_workspace" "w" {}

resource "time_sleep" "s" {
  create_duration = "1m"
  depends_on      = [azurerm_databricks_workspace.w]
}
`
	cluster  = "resource \"databricks_cluster\" \"c\" { depends_on = [time_sleep.s] }\n"
	lookup   = "data \"databricks_node_type\" \"n\" { depends_on = [time_sleep.s] }\n"
	versions = "terraform {\n  required_providers {\n    time = { source = \"hashicorp/time\" }\n  }\n}\n"
	call     = "module \"m\" { source = \"./m\" }\n"
)

func enter(t *testing.T, project files) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range project {
		testenv.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		testenv.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

// written scans and writes, and returns the first wait and all the files.
func written(t *testing.T, isTrial bool) (*advice.Wait, files) {
	t.Helper()
	result, err := scan.Run([]string{"."}, scan.Options{Trial: isTrial})
	testenv.NoError(t, err)
	testenv.NoError(t, write.Apply(result.Plan.Edits))
	all := files{}
	testenv.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = os.ReadFile(path)
			all[path] = string(text)
		}
		return err
	}))
	return result.Waits[0], all
}

func provider(settings string) string { return "provider \"databricks\" {\n" + settings + "\n}\n" }

func TestATrialEndsInTheGateThatAWriteMakes(t *testing.T) {
	for name, project := range map[string]files{
		"a root":      {"main.tf": workspace + cluster, "versions.tf": versions},
		"no versions": {"main.tf": workspace + cluster},
		"one line":    {"main.tf": workspace + cluster + "terraform {\n  required_providers {}\n}\n"},
		"CRLF":        {"main.tf": "\ufeff" + strings.ReplaceAll(versions+workspace+cluster, "\n", "\r\n")},
		"a child":     {"m/main.tf": workspace + cluster, "main.tf": call + provider("client_id = var.id")},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, project)
			_, direct := written(t, false)
			testenv.Lacks(t, fmt.Sprint(direct), "time_sleep")

			enter(t, project)
			_, tried := written(t, true)
			for path, text := range project {
				testenv.Equal(t, tried[path], text)
			}
			wait, ended := written(t, false)
			testenv.Equal(t, wait.Trial, "readiness_workspace_gate.s")
			testenv.Equal(t, fmt.Sprint(ended), fmt.Sprint(direct))
		})
	}
}

func TestWhatIsDeclined(t *testing.T) {
	plain := workspace + cluster
	reader := "data \"a\" \"b\" {}\n"
	after := func(address string) string {
		return "module \"r\" {\nsource = \"./r\"\ndepends_on = [" + address + "]\n}\n"
	}
	for name, test := range map[string]struct {
		project     files
		trial, gate string
	}{
		"a data source":  {files{"main.tf": plain + lookup}, "", "Apply a trial first"},
		"a later module": {files{"main.tf": plain + after("databricks_cluster.c"), "r/r.tf": reader}, "", "module.r"},
		"its id is read": {files{"main.tf": plain + `output "o" { value = timeadd(time_sleep.s.id, "1h") }` + "\n" + provider("")}, "", "other than a plain depends_on"},
		"on destroy too": {files{"main.tf": strings.Replace(plain, "\"1m\"", "\"1m\"\ndestroy_duration = \"1m\"", 1)}, "", "also waits on destroy"},
		"a caller reads": {files{"m/m.tf": plain, "main.tf": call + after("module.m"), "r/r.tf": reader}, "module.r", "module.r"},
		"an odd setting": {files{"main.tf": plain + provider(`google_credentials_json = var.key`)}, "google_credentials_json has no", "google_credentials_json has no"},
		"a secret":       {files{"main.tf": plain + provider(`token = "hush"`)}, "literal secret", "literal secret"},
		"a made token":   {files{"main.tf": plain + provider(`token = databricks_cluster.c.id`)}, "more than variables", "more than variables"},
		"a provisioner":  {files{"main.tf": "resource \"azurerm_databricks_workspace\" \"w\" {\nprovisioner \"local-exec\" { command = \"sleep 9\" }\n}\n" + strings.Replace(cluster, "time_sleep.s", "azurerm_databricks_workspace.w", 1)}, "is a provisioner", "is a provisioner"},
		"an override":    {files{"main.tf": plain, "override.tf": `resource "time_sleep" "s" {}`}, "or overridden", "or overridden"},
		"a broken file":  {files{"main.tf": plain, "z.tf": "{"}, "cannot be read", "cannot be read"},
		"a lifecycle":    {files{"main.tf": strings.Replace(plain, "\"1m\"", "\"1m\"\nlifecycle {}", 1)}, "a lifecycle", "a lifecycle"},
		"a taken gate":   {files{"main.tf": plain + `resource "readiness_workspace_gate" "s" {}`}, "has its name", "has its name"},
		"an old CLI":     {files{"main.tf": plain + `terraform { required_version = "< 1.0" }`}, "forbids that", "forbids that"},
		"an odd block":   {files{"main.tf": plain + provider("odd {}")}, "odd block has no", "odd block has no"},
		"an odd value":   {files{"main.tf": plain + provider(`auth_type = "odd"`)}, "does not accept", "does not accept"},
		"its own block":  {files{"main.tf": plain + provider("token = var.t") + `provider "readiness" {}`}, "by hand", "by hand"},
		"a JSON sign-in": {files{"main.tf": plain, "p.tf.json": `{"provider": {"databricks": {}}}`}, "is in JSON", "is in JSON"},
		"two sign-ins":   {files{"main.tf": plain + provider("token = var.a") + provider("alias = \"b\"\ntoken = var.b") + "resource \"databricks_job\" \"j\" {\nprovider = databricks.b\ndepends_on = [time_sleep.s]\n}\n"}, "signs in differently", "signs in differently"},
		"a taken name":   {files{"main.tf": plain, "readiness_trial.tf": ""}, "exists already", ""},
	} {
		t.Run(name, func(t *testing.T) {
			for isTrial, want := range map[bool]string{true: test.trial, false: test.gate} {
				enter(t, test.project)
				wait, all := written(t, isTrial)
				testenv.Contains(t, wait.Obstacle, want)
				testenv.Equal(t, wait.Rewritable, want == "")
				testenv.Equal(t, fmt.Sprint(all) == fmt.Sprint(test.project), want != "")
			}
		})
	}
}

func TestASharedOrReadOnlyFileStays(t *testing.T) {
	for want, setup := range map[string]func() error{
		"read-only":    func() error { return os.Chmod("dev/versions.tf", 0o400) },
		"hard link":    func() error { return os.Link("dev/main.tf", "prod/copy") },
		"a link to it": func() error { return os.Symlink("../dev/versions.tf", "prod/versions.tf") },
	} {
		enter(t, files{"dev/main.tf": workspace + cluster, "dev/versions.tf": versions, "prod/a.tf": ""})
		testenv.NoError(t, setup())
		wait, all := written(t, false)
		testenv.Contains(t, wait.Obstacle, want)
		testenv.Equal(t, all["dev/main.tf"], workspace+cluster)
	}
}

func TestChecksFitWhatIsBehindTheSleep(t *testing.T) {
	behind := func(kind, address string) string {
		return fmt.Sprintf("resource %q \"b\" { depends_on = [%s] }\n", kind, address)
	}
	for users, want := range map[string]string{
		behind("databricks_catalog", "time_sleep.s"):                              `checks = ["identity", "metastore"]`,
		cluster + behind("databricks_catalog", "databricks_cluster.c"):            `"node_types", "metastore"]`,
		cluster + behind("databricks_global_init_script", "databricks_cluster.c"): `canaries = ["global_init_script"]`,
		cluster + behind("databricks_mws_ncc_binding", "databricks_cluster.c"):    "calls the account console",
		cluster + behind("time_sleep", "time_sleep.s"):                            "time_sleep.b can go ahead",
		cluster + behind("azurerm_storage_account", "time_sleep.s"):               "azurerm_storage_account.b can go",
	} {
		enter(t, files{"main.tf": workspace + users})
		wait, all := written(t, true)
		testenv.Contains(t, wait.Reason+all["readiness_trial.tf"], want)
	}
}

func TestWaitsAreFound(t *testing.T) {
	exec := func(arguments string) string {
		return "resource \"null_resource\" \"n\" {\nprovisioner \"local-exec\" {\n" + arguments + "\n}\n}\n"
	}
	for _, test := range []struct {
		project files
		want    string
	}{
		{files{"a.tf": exec(`command = "sleep 2m"`)}, "no-dependency 120 false"},
		{files{"a.tf": exec(`command = "Start-Sleep -Seconds ${var.n}"`) + `variable "n" { default = 5 }`}, "no-dependency 5 false"},
		{files{"a.tf": exec("command = \"sleep 9\"\nwhen = destroy")}, "teardown-order 0 true"},
		{files{"a.tf": exec("command = \"./a.ps1\"\nworking_dir = \"${path.module}/s\""), "s/a.ps1": "Do-It\nStart-Sleep 7"}, "other-script 7 false"},
		{files{"a.tf.json": `{"resource": {"null_resource": {"n": {"provisioner": [{"local-exec": {"command": "sleep 3"}}]}}}}`}, "no-dependency 3 false"},
		{files{"a.tf.json": `{"resource": {"aws_iam_role": {"r": {}}, "time_sleep": {"s": {"create_duration": "4s", "depends_on": ["aws_iam_role.r"]}}}}`}, "aws-iam 4 true"},
	} {
		enter(t, test.project)
		wait, _ := written(t, true)
		seconds := 0.0
		if wait.CreateSeconds != nil {
			seconds = *wait.CreateSeconds
		}
		testenv.Equal(t, fmt.Sprint(wait.Rule, " ", seconds, " ", wait.NeedsRealCall), test.want)
		testenv.Equal(t, strings.Contains(wait.Reason, "readiness apply"), wait.NeedsRealCall)
	}
}

// Allocations stand for the cost, since they do not depend on the machine's load.
func TestChainedModulesCostLinearly(t *testing.T) {
	cost := func(count int) float64 {
		project := files{}
		for i := range count {
			project["main.tf"] += fmt.Sprintf("module \"m%d\" {\nsource = \"./m%[1]d\"\nin = module.m%d.out\ndepends_on = [module.m%[2]d]\n}\n", i, i-1)
			project[fmt.Sprintf("m%d/main.tf", i)] = workspace + "variable \"in\" {}\n" +
				"resource \"databricks_cluster\" \"c\" {\nname = var.in\ndepends_on = [time_sleep.s]\n}\n" +
				"output \"out\" { value = databricks_cluster.c.id }\n"
		}
		enter(t, project)
		return testing.AllocsPerRun(1, func() {
			result, err := scan.Run([]string{"."}, scan.Options{Trial: true})
			testenv.NoError(t, err)
			testenv.Equal(t, len(result.Plan.Edits), 2*count)
		})
	}
	ratio := cost(400) / cost(40)
	t.Logf("ten times the modules cost %.1f times as much", ratio)
	testenv.AtLeast(t, 12, ratio)
}

func TestScopesAndAWorkspaceIDAreCopied(t *testing.T) {
	enter(t, files{"main.tf": workspace + cluster + "provider \"databricks\" {\nscopes = [\"scim\"]\nworkspace_id = 12\n}\n"})
	_, all := written(t, true)
	testenv.Contains(t, strings.Join(strings.Fields(fmt.Sprint(all)), " "), `provider "readiness" { databricks { scopes = ["scim"] workspace_id = 12`)
}
