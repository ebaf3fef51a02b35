//go:build compat

// Package release_test tries the make targets that put the provider into a user's hands.
package release_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m, testenv.FindCLI) }

func command(t *testing.T, dir string, env []string, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), testenv.GoEnv()...), env...)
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
  http       = [{ url = "${readiness_workspace_gate.this.url}/api/2.2/jobs/list", auth = "databricks" }]
  stable_for = "0s"
}
resource "readiness_lro_wait" "this" {
  url       = "${readiness_workspace_gate.this.url}/absent"
  anonymous = true
  until     = "gone"
}
resource "readiness_drain_gate" "this" {
  databricks = { host = readiness_workspace_gate.this.url }
  stable_for = "0s"
}
resource "readiness_mount_cluster" "this" {
  host       = readiness_workspace_gate.this.url
  polling    = { max_interval = "10ms" }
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
	run(t, testenv.Repository(), []string{home}, "make", "install")
	installed := filepath.Join(strings.TrimPrefix(home, "HOME="), ".local", "bin", "readiness")
	testenv.Contains(t, run(t, "", nil, installed, "--version"), "readiness version 0.")
	for _, cli := range []string{"terraform", "tofu", "terraform-oldest"} {
		t.Run(cli, func(t *testing.T) {
			config, variables := smoke(t)
			proxy, throughProxy := deadEnd(t)
			project := testenv.BareProject(t, config)
			project.CLI, project.Env = testenv.Tool(t, cli), slices.Concat(variables, []string{home, throughProxy, "TF_CLI_CONFIG_FILE="})
			project.Run("init")
			testenv.Contains(t, project.Run("apply"), "5 added")
			project.Run("plan", "-detailed-exitcode")
			testenv.Contains(t, project.Run("destroy"), "5 destroyed")
			testenv.Equal(t, proxy.Count(""), 0)
		})
	}
}

func TestDistIsSignedAndInstalls(t *testing.T) {
	keyring := "GNUPGHOME=" + t.TempDir()
	t.Cleanup(func() {
		stop := exec.Command("gpgconf", "--kill", "all") // the agent of this keyring alone
		stop.Env = append(os.Environ(), keyring)
		_ = stop.Run()
	})
	run(t, "", []string{keyring}, "gpg", "--batch", "--passphrase", "", "--quick-generate-key", "throw-away@example.test", "rsa2048", "sign", "1d")
	platform := "linux_" + runtime.GOARCH
	run(t, testenv.Repository(), []string{keyring}, "make", "dist", "VERSION=0.9.9", "DIST_ONLY="+platform, "GPG_FINGERPRINT=throw-away@example.test")

	dist := filepath.Join(testenv.Repository(), "dist")
	const prefix = "terraform-provider-readiness_0.9.9_"
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(dist, prefix+name))
		testenv.NoError(t, err)
		return content
	}
	testenv.Contains(t, run(t, dist, []string{keyring}, "gpg", "--verify", prefix+"SHA256SUMS.sig", prefix+"SHA256SUMS"), "Good signature")
	for _, name := range []string{platform + ".zip", "manifest.json"} {
		testenv.Contains(t, string(read("SHA256SUMS")), fmt.Sprintf("%x %s", sha256.Sum256(read(name)), prefix+name))
	}
	testenv.Contains(t, string(read("manifest.json")), `"protocol_versions": ["6.0"]`)
	testenv.Equal(t, strings.Count(string(read("SHA256SUMS")), "\n"), 2)

	unpacked := t.TempDir()
	run(t, unpacked, nil, "tar", "-xzf", filepath.Join(dist, "readiness_0.9.9_"+platform+".tar.gz"))
	testenv.Contains(t, run(t, "", nil, filepath.Join(unpacked, "readiness"), "--version"), "readiness version 0.9.9")

	mirror := t.TempDir()
	packed := filepath.Join(mirror, "registry.terraform.io", "readiness", "readiness")
	testenv.NoError(t, os.MkdirAll(packed, 0o750))
	testenv.NoError(t, os.WriteFile(filepath.Join(packed, prefix+platform+".zip"), read(platform+".zip"), 0o600))
	config, variables := smoke(t)
	_, throughProxy := deadEnd(t)
	variables = append(variables, throughProxy,
		"TF_CLI_CONFIG_FILE="+testenv.File(t, "cli.tfrc", fmt.Sprintf("provider_installation {\n filesystem_mirror {\n path = %q\n }\n}\n", mirror)))

	direct := testenv.BareProject(t, config)
	direct.Env = variables
	testenv.Contains(t, direct.Run("init"), "readiness/readiness v0.9.9")
	testenv.Contains(t, direct.Run("apply"), "5 added")

	config, _ = smoke(t)
	wrapped := testenv.BareProject(t, config)
	wrapped.Write("terragrunt.hcl", "")
	testenv.Contains(t, run(t, wrapped.Dir, append(variables, "TG_TF_PATH="+testenv.CLI),
		testenv.Tool(t, "terragrunt"), "apply", "-auto-approve", "-no-color"), "5 added")
}

func TestLiveTargetAgainstTheSimulator(t *testing.T) {
	ws, entra := testenv.Workspace(t), testenv.Started(t, sim.NewEntra())
	arm := testenv.Started(t, sim.NewARM(entra, sim.ARMScope))
	arm.On("GET /subscriptions/s/providers/Microsoft.Resources", sim.Text(200, `{"registrationState":"Registered"}`))
	variables := []string{
		"PATH=" + filepath.Dir(testenv.CLI) + ":" + os.Getenv("PATH"), "SSL_CERT_FILE=" + testenv.RootFile, "DATABRICKS_TOKEN=" + sim.Token,
		"ARM_TENANT_ID=" + sim.TenantID, "ARM_CLIENT_ID=" + sim.ClientID, "ARM_CLIENT_SECRET=" + sim.ClientSecret,
		"ARM_ACTIVE_DIRECTORY_AUTHORITY_HOST=" + entra.URL, "ARM_RESOURCE_MANAGER_ENDPOINT=" + arm.URL, "ARM_DISABLE_INSTANCE_DISCOVERY=true",
	}
	unnamed, err := command(t, testenv.Repository(), variables, "make", "test-live")
	testenv.Equal(t, err != nil && strings.Contains(unnamed, "Set READINESS_LIVE_HOST"), true)

	variables = append(variables, "READINESS_LIVE_HOST="+ws.URL, "READINESS_LIVE_SUBSCRIPTION=s")
	testenv.Contains(t, run(t, testenv.Repository(), variables, "make", "test-live"), "3 added")
	testenv.Equal(t, ws.Count("GET /")+arm.Count("GET /"), ws.Count("")+arm.Count(""))
}
