//go:build compat

// Package release_test tries the make targets that put the provider into a user's hands.
package release_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m, testenv.FindCLI) }

func command(t *testing.T, dir string, env []string, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), testenv.GoEnv(), []string{testenv.ToolEnv(t)}, env)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	output, err := command(t, dir, env, program, args...)
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return output
}

// smoke uses nothing that the oldest CLI lacks.
func smoke(t *testing.T) (config string, variables []string) {
	ws := testenv.Started(t, sim.NewWorkspace(nil))
	return fmt.Sprintf(`
resource "readiness_workspace_gate" "this" {
  host       = %q
  stable_for = "0s"
}
resource "readiness_endpoint_gate" "this" {
  http {
    url = "${readiness_workspace_gate.this.url}/api/2.2/jobs/list"
    auth = "databricks"
  }
  stable_for = "0s"
}
resource "readiness_lro_wait" "this" {
  url       = "${readiness_workspace_gate.this.url}/absent"
  anonymous = true
  until     = "gone"
}
resource "readiness_drain_gate" "this" {
  databricks { host = readiness_workspace_gate.this.url }
  stable_for = "0s"
}
resource "readiness_mount_cluster" "this" {
  host       = readiness_workspace_gate.this.url
  polling { max_interval = "10ms" }
  depends_on = [readiness_drain_gate.this]
}`, ws.URL), []string{"DATABRICKS_TOKEN=" + sim.Token}
}

// deadEnd is a proxy that refuses everything, so that a CLI which looked for a registry would fail here.
func deadEnd(t *testing.T) (*sim.Server, string) {
	proxy := testenv.Started(t, sim.NewServer(nil))
	return proxy, "HTTPS_PROXY=" + proxy.URL
}

func TestInstallServesEachCLIWithAPlainInit(t *testing.T) {
	home := "HOME=" + t.TempDir()
	run(t, testenv.Repository(), []string{home, "GOFLAGS=-buildvcs=true"}, "make", "install")
	// A folder's name or Git's state in the binary would give each clone its own checksum.
	settings := run(t, testenv.Repository(), nil, "go", "version", "-m", "bin/terraform-provider-readiness")
	testenv.Contains(t, settings, "-trimpath=true")
	testenv.Equal(t, strings.Contains(settings, "vcs.revision"), false)
	installed := filepath.Join(strings.TrimPrefix(home, "HOME="), ".local", "bin", "readiness")
	testenv.Contains(t, run(t, "", nil, installed, "--version"), "readiness version 0.")
	for _, cli := range []string{"terraform", "tofu", "terraform-oldest"} {
		t.Run(cli, func(t *testing.T) {
			config, variables := smoke(t)
			proxy, throughProxy := deadEnd(t)
			project := testenv.BareProject(t, config)
			project.CLI, project.Env = testenv.Tool(t, cli),
				slices.Concat(variables, []string{home, throughProxy, "TF_CLI_CONFIG_FILE="})
			project.Run("init")
			testenv.Contains(t, project.Run("apply"), "5 added")
			project.Run("plan", "-detailed-exitcode")
			testenv.Contains(t, project.Run("destroy"), "5 destroyed")
			testenv.Equal(t, proxy.Count(""), 0)
		})
	}
}

func TestLiveTargetAgainstTheSimulator(t *testing.T) {
	ws, entra := testenv.Workspace(t), testenv.Started(t, sim.NewEntra())
	arm := testenv.Started(t, sim.NewARM(entra, sim.ARMScope))
	arm.On("GET /subscriptions/s/providers/Microsoft.Resources", sim.Text(200, `{"registrationState":"Registered"}`))
	variables := []string{
		"PATH=" + filepath.Dir(testenv.CLI) + ":" + os.Getenv("PATH"), "SSL_CERT_FILE=" + testenv.RootFile,
		"DATABRICKS_AUTH_TYPE=pat", "DATABRICKS_TOKEN=" + sim.Token,
		"ARM_TENANT_ID=" + sim.TenantID, "ARM_CLIENT_ID=" + sim.ClientID, "ARM_CLIENT_SECRET=" + sim.ClientSecret,
		"ARM_ACTIVE_DIRECTORY_AUTHORITY_HOST=" + entra.URL, "ARM_RESOURCE_MANAGER_ENDPOINT=" + arm.URL,
		"ARM_DISABLE_INSTANCE_DISCOVERY=true",
	}
	unnamed, err := command(t, testenv.Repository(), variables, "make", "test-live")
	if err == nil {
		t.Errorf("make test-live passed with no target:\n%s", unnamed)
	}
	testenv.Contains(t, unnamed, "Set one or more of these", "READINESS_LIVE_HOST")

	variables = append(variables, "READINESS_LIVE_HOST="+ws.URL, "READINESS_LIVE_SUBSCRIPTION=s")
	passed := run(t, testenv.Repository(), variables, "make", "test-live")
	testenv.Contains(t, passed, "3 added", "Gate readiness_workspace_gate "+ws.URL, "Gate readiness_lro_wait", "1 opened")
	testenv.Contains(t, keptTrace(t, passed), ws.URL)
	testenv.Equal(t, ws.Count("GET /")+arm.Count("GET /"), ws.Count("")+arm.Count(""))

	arm.On("GET /subscriptions/bad/providers/Microsoft.Resources",
		sim.Text(400, `{"error":{"code":"InvalidSubscriptionId","message":"It is malformed."}}`))
	variables = append(variables, "READINESS_LIVE_HOST=", "READINESS_LIVE_SUBSCRIPTION=bad",
		"READINESS_TRACE_FILE=traces/a test's own.jsonl")
	failed, err := command(t, testenv.Repository(), variables, "make", "test-live")
	if err == nil {
		t.Errorf("make test-live passed though its gate failed:\n%s", failed)
	}
	testenv.Contains(t, failed, "Gate readiness_lro_wait", "1 failed", "a test's own.jsonl")
	testenv.Contains(t, keptTrace(t, failed), "/subscriptions/bad/")
}

// keptTrace reads and removes the trace that make test-live names. Git must ignore it.
func keptTrace(t *testing.T, output string) string {
	t.Helper()
	_, rest, _ := strings.Cut(output, "The trace is in ")
	path, _, _ := strings.Cut(rest, "\n")
	content, err := os.ReadFile(path)
	testenv.NoError(t, err)
	testenv.NoError(t, os.Remove(path))
	run(t, testenv.Repository(), nil, "git", "check-ignore", path)
	return string(content)
}
