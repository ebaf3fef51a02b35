package main

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// runLine runs any command line in process, on the confined network, and expects the status.
func runLine(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, said bytes.Buffer
	root := newRoot(testenv.Network())
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&said)
	if got := execute(t.Context(), root); got != status {
		t.Fatalf("%q gave status %d, not %d:\n%s", args, got, status, &said)
	}
	return out.String(), said.String()
}

func sleepyModule(t *testing.T) string {
	t.Helper()
	return filepath.Dir(testenv.File(t, "main.tf", `resource "azurerm_databricks_workspace" "this" {}
resource "time_sleep" "workspace" {
  create_duration = "300s"
  depends_on      = [azurerm_databricks_workspace.this]
}
resource "databricks_cluster" "this" { depends_on = [time_sleep.workspace] }
`))
}

func TestAMistakeLeadsToTheRightWordOrToNone(t *testing.T) {
	const endpoint = `Did you mean "readiness wait endpoint"?`
	for line, want := range map[string]string{
		"wait http":                        endpoint,
		"wait TCP host:1 --timeout 2s":     endpoint,
		"wait https://me:hunter2@host":     endpoint,
		"wait db:5432 -t 30":               endpoint,
		"https":                            endpoint,
		"workspace --host h":               `Did you mean "readiness wait workspace"?`,
		"wait drian --aws x":               `Did you mean "drain"?`,
		"wiat workspace -h host":           `Did you mean "wait"?`,
		"wait workspace --checks jbos":     `Did you mean "jobs"?`,
		"wait workspace --timout=hunter2":  "Did you mean --timeout?",
		"scan --dif":                       "Did you mean --diff?",
		"scan --format srif":               `Did you mean "sarif"?`,
		"plan":                             "is not known. The choices are: apply, completion, report, scan, version, wait",
		"wait zebra":                       "is not known. The choices are: access, account,",
		"wait workspace --checks pipeline": "is not known. The choices are: catalogs,",
		"wait workspace --awss x":          "unknown flag: --awss. See readiness wait workspace --help",
		"report --json --format markdown":  "Keep one",
	} {
		_, stderr := runLine(t, 2, strings.Fields(line)...)
		testenv.Contains(t, stderr, want)
		testenv.Lacks(t, stderr, "hunter2")
	}
}

func TestFixedChoicesAreCompleted(t *testing.T) {
	for line, want := range map[string]string{
		"wait workspace --checks j":                "jobs",
		"wait workspace --checks secrets,jobs,se":  "secrets,jobs,settings",
		"wait workspace --canaries d":              "dbfs",
		"wait operation --preset vn":               "vnet_peering",
		"wait operation --until ":                  "ready exists gone",
		"wait drain --on-failure ":                 "fail warn",
		"wait drain --format ":                     "text json",
		"scan --format ":                           "text json sarif",
		"report --format ":                         "text markdown json",
		"wait workspace --checks jobs --timeout 1": "",
	} {
		stdout, _ := runLine(t, 0, strings.Split("__complete "+line, " ")...)
		testenv.Equal(t, strings.Join(strings.Fields(stdout), " "), strings.TrimSpace(want+" :4")) // :4 is "no files".
	}
}

func TestVersionIsACommandAndAFlag(t *testing.T) {
	for _, word := range []string{"version", "--version"} {
		stdout, _ := runLine(t, 0, word)
		testenv.Equal(t, stdout, "readiness version dev\n")
	}
}

func TestJSONIsShortForFormatJSON(t *testing.T) {
	for _, args := range [][]string{{"scan", sleepyModule(t)}, {"report", releasedTrace}} {
		short, _ := runLine(t, 0, append(args, "--json")...)
		long, _ := runLine(t, 0, append(args, "--format=json")...)
		testenv.Equal(t, short, long)
		testenv.Equal(t, json.Valid([]byte(short)), true)
	}
}

func TestQuietKeepsResultsWarningsAndErrors(t *testing.T) {
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("/up", sim.Always(sim.Text(200, "up")))
	server.Script("/down", sim.Always(sim.Text(503, "starting")))
	stdout, stderr := waitFor(t, 0, "endpoint", server.URL+"/up", "--stable-for=0s", "--quiet", "--json")
	testenv.Contains(t, stdout, `"ready": true`)
	testenv.Equal(t, stderr, "")
	_, stderr = waitFor(t, 1, "endpoint", server.URL+"/down", "--timeout=100ms", "-q")
	testenv.InOrder(t, stderr, "Warning: The timeout shortens the window", "Raise --timeout, or set --stable-for", "Error: Endpoint not ready")
	testenv.Lacks(t, stderr, "/down: HTTP 503")

	stdout, stderr = runLine(t, 1, "scan", "--check", "--quiet", sleepyModule(t))
	testenv.Equal(t, stdout+stderr, "")
	stdout, stderr = runLine(t, 0, "scan", "--trial", "--diff", "--quiet", sleepyModule(t))
	testenv.Contains(t, stdout, `+resource "readiness_workspace_gate"`)
	testenv.Lacks(t, stderr, "Advice:")
}

func TestHelpShowsOnlyTheSettingsThatAGateUses(t *testing.T) {
	for name, want := range map[string]string{
		"workspace": "databricks azure ca-file", "account": "databricks azure ca-file", "endpoint": "databricks azure ca-file",
		"access": "azure ca-file", "operation": "azure ca-file", "command": "",
		"drain": "provider-databricks provider-azure provider-aws ca-file",
	} {
		help, _ := waitFor(t, 0, name, "--help")
		_, signIn, _ := strings.Cut(help, "\nSign-in:\n")
		shown := slices.DeleteFunc([]string{"databricks", "azure", "aws", "provider-databricks", "provider-azure", "provider-aws", "ca-file"},
			func(flag string) bool { return !strings.Contains(signIn, "--"+flag+" ") })
		testenv.Equal(t, strings.Join(shown, " "), want)
		testenv.InOrder(t, help, "Common flags:", "--timeout string", "--quiet", "Trials and logs:", "Retries:")
	}
	waitFor(t, 2, "command", "--stable-for=0s", `--aws=region = "eu-central-1"`, "--", "true")
}
