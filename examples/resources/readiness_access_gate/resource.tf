resource "azurerm_role_assignment" "secrets" {
  scope                = azurerm_key_vault.this.id
  role_definition_name = "Key Vault Secrets Officer"
  principal_id         = data.azurerm_client_config.current.object_id
}

resource "readiness_access_gate" "secrets" {
  key_vault { url = azurerm_key_vault.this.vault_uri }
  triggers = { role = azurerm_role_assignment.secrets.id }
}

resource "azurerm_key_vault_secret" "password" {
  name         = "password"
  value        = var.password
  key_vault_id = azurerm_key_vault.this.id
  depends_on   = [readiness_access_gate.secrets]
}
