data "azurerm_client_config" "me" {}

variable "vaults" { type = set(string) }
variable "secrets" { type = map(object({ vault = string })) }
variable "key" { type = string }

resource "azurerm_key_vault" "this" {
  for_each            = var.vaults
  name                = "orchard"
  resource_group_name = "orchard"
  location            = "northeurope"
  sku_name            = "standard"
  tenant_id           = data.azurerm_client_config.me.tenant_id
}

resource "azurerm_role_assignment" "me" {
  for_each             = var.vaults
  scope                = azurerm_key_vault.this[each.key].id
  role_definition_name = "Key Vault Administrator"
  principal_id         = data.azurerm_client_config.me.object_id
}

resource "time_sleep" "settle" {
  create_duration = "45s"
  depends_on      = [azurerm_role_assignment.me]
}

resource "azurerm_key_vault_secret" "this" {
  for_each     = var.secrets
  name         = each.key
  value        = "not-a-secret"
  key_vault_id = azurerm_key_vault.this[each.value.vault].id
  depends_on   = [time_sleep.settle]
}

resource "azurerm_key_vault_key" "wrap" {
  count        = var.key == null ? 0 : 1
  name         = var.key
  key_vault_id = azurerm_key_vault.this["main"].id
  key_type     = "RSA"
  key_size     = 2048
  key_opts     = ["wrapKey"]
  depends_on   = [time_sleep.settle]
}
