# Try `readiness scan` on this. Each sleep gets different advice.

variable "resource_group" { type = string }

data "azurerm_client_config" "current" {}

resource "azurerm_key_vault" "this" {
  name                       = "analytics"
  location                   = "westeurope"
  resource_group_name        = var.resource_group
  tenant_id                  = data.azurerm_client_config.current.tenant_id
  sku_name                   = "standard"
  rbac_authorization_enabled = true
}

resource "azurerm_role_assignment" "runner" {
  scope                = azurerm_key_vault.this.id
  role_definition_name = "Key Vault Secrets Officer"
  principal_id         = data.azurerm_client_config.current.object_id
}

resource "time_sleep" "rbac" {
  create_duration = "3m"
  depends_on      = [azurerm_role_assignment.runner]
}

resource "azurerm_key_vault_secret" "greeting" {
  name         = "greeting"
  value        = "hello"
  key_vault_id = azurerm_key_vault.this.id
  depends_on   = [time_sleep.rbac]
}

resource "azurerm_user_assigned_identity" "app" {
  name                = "app"
  location            = "westeurope"
  resource_group_name = var.resource_group
}

resource "time_sleep" "identity" {
  create_duration = "1m"
  depends_on      = [azurerm_user_assigned_identity.app]
}

resource "azurerm_role_assignment" "app" {
  scope                = azurerm_key_vault.this.id
  role_definition_name = "Key Vault Secrets User"
  principal_id         = azurerm_user_assigned_identity.app.principal_id
  depends_on           = [time_sleep.identity]
}

resource "azurerm_management_group" "platform" {
  display_name = "Platform"
}

resource "time_sleep" "management_group" {
  create_duration = "2m"
  depends_on      = [azurerm_management_group.platform]
}
