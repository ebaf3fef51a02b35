data "azurerm_client_config" "me" {}
variable "deploy" { type = bool }

module "vault" {
  source = "Azure/avm-res-keyvault-vault/azurerm"
  count  = var.deploy ? 1 : 0
  role_assignments = {
    me = {
      role_definition_id_or_name = "Key Vault Crypto Officer"
      principal_id               = data.azurerm_client_config.me.object_id
    }
  }
}

resource "time_sleep" "rbac" {
  create_duration = "45s"
  depends_on      = [module.vault]
}
