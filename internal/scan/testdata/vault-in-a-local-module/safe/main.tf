data "azurerm_client_config" "me" {}

resource "azurerm_key_vault" "this" {
  name                = "orchard"
  resource_group_name = "orchard"
  location            = "northeurope"
  sku_name            = "standard"
  tenant_id           = data.azurerm_client_config.me.tenant_id
}

output "resource_id" { value = azurerm_key_vault.this.id }
output "address" { value = azurerm_key_vault.this.vault_uri }
