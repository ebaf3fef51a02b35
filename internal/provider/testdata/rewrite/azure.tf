terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
    time    = { source = "hashicorp/time" }
  }
}

variable "names" { type = set(string) }
variable "enabled" { type = bool }

data "azurerm_client_config" "current" {}

resource "azurerm_key_vault" "this" {
  name                       = "example"
  location                   = "westeurope"
  resource_group_name        = "example"
  tenant_id                  = data.azurerm_client_config.current.tenant_id
  sku_name                   = "standard"
  rbac_authorization_enabled = true
}

resource "azurerm_role_assignment" "secrets" {
  scope                = azurerm_key_vault.this.id
  role_definition_name = "Key Vault Secrets Officer"
  principal_id         = data.azurerm_client_config.current.object_id
}

resource "time_sleep" "secrets" {
  count           = var.enabled ? 1 : 0
  create_duration = "60s"
  depends_on      = [azurerm_role_assignment.secrets]
}

resource "azurerm_key_vault_secret" "password" {
  name         = "password"
  value        = "example"
  key_vault_id = azurerm_key_vault.this.id
  depends_on   = [time_sleep.secrets]
}

resource "azurerm_user_assigned_identity" "app" {
  for_each            = var.names
  name                = each.key
  location            = "westeurope"
  resource_group_name = "example"
}

resource "azurerm_role_assignment" "app" {
  for_each             = var.names
  scope                = azurerm_key_vault.this.id
  role_definition_name = "Key Vault Crypto Service Encryption User"
  principal_id         = azurerm_user_assigned_identity.app[each.key].principal_id
}

resource "time_sleep" "app" {
  for_each        = var.names
  create_duration = "60s"
  triggers        = { role = azurerm_role_assignment.app[each.key].id }
}

resource "azurerm_storage_account_customer_managed_key" "app" {
  for_each                  = var.names
  storage_account_id        = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/example/providers/Microsoft.Storage/storageAccounts/${each.key}"
  key_vault_id              = azurerm_key_vault.this.id
  key_name                  = "example"
  user_assigned_identity_id = azurerm_user_assigned_identity.app[each.key].id
  depends_on                = [time_sleep.app]
}

resource "azurerm_databricks_workspace" "this" {
  name                = "example"
  location            = "westeurope"
  resource_group_name = "example"
  sku                 = "premium"
}

resource "time_sleep" "workspace" {
  create_duration = "5m"
  depends_on      = [azurerm_databricks_workspace.this]
}

provider "databricks" {
  host = azurerm_databricks_workspace.this.workspace_url
}

resource "databricks_cluster" "this" {
  cluster_name = "example"
  depends_on   = [time_sleep.workspace]
}
