resource "readiness_access_gate" "secrets" {
  key_vault { url = azurerm_key_vault.this.vault_uri }
  triggers = { role = azurerm_role_assignment.secrets.id }
}

# The input names the target, and nothing of the gate.
resource "terraform_data" "vault" {
  input      = azurerm_key_vault.this.vault_uri
  depends_on = [readiness_access_gate.secrets]
}

data "azurerm_key_vault_secret" "password" {
  name         = "password"
  key_vault_id = azurerm_key_vault.this.id
  depends_on   = [terraform_data.vault]
}
