resource "readiness_access_gate" "identity" {
  role_assignment { id = azurerm_role_assignment.identity.id }
  triggers = { role = azurerm_role_assignment.identity.id }
}

resource "azurerm_storage_account_customer_managed_key" "this" {
  storage_account_id = azurerm_storage_account.this.id
  key_vault_key_id   = azurerm_key_vault_key.this.versionless_id
  depends_on         = [readiness_access_gate.identity]
}
