action "readiness_access_gate" "secrets" {
  config {
    key_vault { url = azurerm_key_vault.this.vault_uri }
  }
}
