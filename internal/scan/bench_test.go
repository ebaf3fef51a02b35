package scan_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan"
	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/testenv"
)

const vaultBehindASleep = `
resource "azurerm_key_vault" "vN" { name = "vN" }
resource "azurerm_role_assignment" "rN" {
  scope                = azurerm_key_vault.vN.id
  role_definition_name = "Key Vault Secrets Officer"
  principal_id         = data.azurerm_client_config.me.object_id
}
resource "time_sleep" "sN" {
  create_duration = "45s"
  depends_on      = [azurerm_role_assignment.rN]
}
resource "azurerm_key_vault_secret" "pN" {
  key_vault_id = azurerm_key_vault.vN.id
  depends_on   = [time_sleep.sN]
}
`

// BenchmarkManySleeps shows whether the cost grows linearly, with a file for each sleep in one module.
func BenchmarkManySleeps(b *testing.B) {
	for kind, settings := range map[string]string{"declined": `terraform { required_version = "1.5.0" }`, "rewrites": ""} {
		for _, count := range []int{250, 2500} {
			b.Run(fmt.Sprint(kind, "/", count), func(b *testing.B) {
				dir := b.TempDir()
				write := func(name, text string) {
					testenv.NoError(b, os.WriteFile(filepath.Join(dir, name+".tf"), []byte(text), 0o600))
				}
				write("main", "data \"azurerm_client_config\" \"me\" {}\n"+settings)
				for i := range count {
					write(fmt.Sprint(i), strings.ReplaceAll(vaultBehindASleep, "N", fmt.Sprint(i)))
				}
				for b.Loop() {
					result, err := scan.Run([]string{dir}, scan.Options{})
					testenv.NoError(b, err)
					testenv.Equal(b, result.Waits[0].Rewritable, settings == "")
					testenv.NoError(b, report.Text(io.Discard, result))
				}
			})
		}
	}
}
