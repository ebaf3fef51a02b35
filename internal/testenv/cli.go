package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// CLI is the Terraform or OpenTofu that FindCLI found.
var CLI string

// IsOpenTofu says which of the two CLI is.
func IsOpenTofu() bool { return strings.Contains(filepath.Base(CLI), "tofu") }

// HasActions says whether CLI is Terraform 1.14 or later.
func HasActions(t testing.TB) bool {
	t.Helper()
	if IsOpenTofu() {
		return false
	}
	output, err := exec.CommandContext(t.Context(), CLI, "version").Output()
	NoError(t, err)
	var major, minor int
	_, err = fmt.Sscanf(string(output), "Terraform v%d.%d", &major, &minor)
	NoError(t, err)
	return major > 1 || minor >= 14
}

// SkipUnderNohup is for a test that hangs up on a child process, which would inherit the order to ignore that.
func SkipUnderNohup(t testing.TB) {
	t.Helper()
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("SIGHUP is ignored, as under nohup")
	}
}

func mirrorDir() string { return filepath.Join(os.Getenv("HOME"), "mirror") }

// MirrorSettings is a CLI configuration that takes providers from the folder alone.
func MirrorSettings(folder string) string {
	return fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", filepath.ToSlash(folder))
}

// FindCLI is a setup for Main. Without a CLI the tests fail: they are never skipped, and nothing is downloaded.
func FindCLI() error {
	for _, name := range []string{os.Getenv("TF_ACC_TERRAFORM_PATH"), "terraform", "tofu"} {
		if found, err := exec.LookPath(name); err == nil && CLI == "" {
			CLI = found
		}
	}
	if CLI == "" {
		return errors.New("these tests need terraform or tofu; make test installs one")
	}

	mirror := mirrorDir()
	settings := filepath.Join(os.Getenv("HOME"), "cli.tfrc")
	failures := []error{
		os.MkdirAll(mirror, 0o750),
		os.WriteFile(settings, []byte(MirrorSettings(mirror)), 0o600),
		os.Setenv("TF_CLI_CONFIG_FILE", settings),
		os.Setenv("TF_ACC_TERRAFORM_PATH", CLI),
	}
	if IsOpenTofu() {
		failures = append(failures,
			os.Setenv("TF_ACC_PROVIDER_HOST", "registry.opentofu.org"), os.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp"))
	}
	return errors.Join(failures...)
}
