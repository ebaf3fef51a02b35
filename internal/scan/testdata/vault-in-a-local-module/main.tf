data "azurerm_client_config" "me" {}

module "safe" {
  source = "./safe"
}

resource "azurerm_role_assignment" "me" {
  scope                = module.safe.resource_id
  role_definition_name = "Key Vault Secrets Officer"
  principal_id         = data.azurerm_client_config.me.object_id
}

resource "time_sleep" "settle" {
  create_duration = "45s"
  depends_on      = [azurerm_role_assignment.me]
}

resource "azurerm_key_vault_secret" "pin" {
  name         = "pin"
  value        = "not-a-secret"
  key_vault_id = module.safe.resource_id
  depends_on   = [time_sleep.settle]
}
