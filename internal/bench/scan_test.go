//go:build bench && linux

package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"terraform-provider-readiness/internal/testenv"
)

const scannedFile = `variable "name_%[1]d" {
  type    = string
  default = "vault-%[1]d"
}

locals {
  tags_%[1]d = { for key, value in var.tags : key => upper(value) if value != "" }
}

resource "azurerm_key_vault" "v%[1]d" {
  name = "${var.name_%[1]d}-prod"
  tags = local.tags_%[1]d
}

resource "azurerm_role_assignment" "r%[1]d" {
  scope                = azurerm_key_vault.v%[1]d.id
  role_definition_name = "Key Vault Secrets Officer"
  principal_id         = data.azurerm_client_config.current.object_id
}

resource "azurerm_key_vault_secret" "s%[1]d" {
  key_vault_id = azurerm_key_vault.v%[1]d.id
  depends_on   = [time_sleep.wait]
}
`

const scannedSleep = `
data "azurerm_client_config" "current" {}

resource "time_sleep" "wait" {
  create_duration = "60s"
  depends_on      = [azurerm_role_assignment.r0]
}
`

func TestScanAgainstFmt(t *testing.T) {
	const modules, filesEach, rounds = 500, 10, 5
	binary, tree := buildCommand(t), t.TempDir()
	for module := range modules {
		dir := filepath.Join(tree, fmt.Sprint("team", module%20), fmt.Sprint("module", module))
		testenv.NoError(t, os.MkdirAll(dir, 0o700))
		for file := range filesEach {
			content := fmt.Sprintf(scannedFile, file)
			if file == 0 {
				content += scannedSleep
			}
			testenv.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(file, ".tf")), []byte(content), 0o600))
		}
	}
	timed := func(times *[]float64, program string, arguments ...string) []byte {
		cmd, began := exec.Command(program, arguments...), time.Now()
		cmd.Dir, cmd.Env = tree, append(os.Environ(), "CHECKPOINT_DISABLE=1")
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%.2000s", program, err, output)
		}
		*times = append(*times, time.Since(began).Seconds())
		return output
	}
	var scans, formats []float64
	for range rounds {
		output := string(timed(&scans, binary, "scan"))
		totals := output[max(len(output)-400, 0):]
		testenv.Contains(t, totals, fmt.Sprintf("Found %d waits and 0 problems.", modules))
		timed(&formats, testenv.CLI, "fmt", "-check", "-recursive")
	}
	slices.Sort(scans)
	slices.Sort(formats)
	r := &report{t: t}
	fmt.Fprintf(&r.Builder, "%d files with %d sleeps, median of %d\n  readiness scan                  %6.2f s\n"+
		"  terraform fmt -check -recursive %6.2f s\n\nTargets\n",
		modules*filesEach, modules, rounds, scans[rounds/2], formats[rounds/2])
	r.target("scan time, against fmt's", scans[rounds/2]/formats[rounds/2], 2)
	publish(t, "internal/bench/results/scan.txt", r.String())
}
