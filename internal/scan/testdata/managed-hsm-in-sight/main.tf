data "azurerm_client_config" "me" {}
variable "definition_id" { type = string }
variable "assignment_name" { type = string }

resource "azurerm_key_vault_managed_hardware_security_module_role_assignment" "me" {
  managed_hsm_id     = data.azurerm_key_vault_managed_hardware_security_module.this.id
  name               = var.assignment_name
  scope              = "/keys"
  role_definition_id = var.definition_id
  principal_id       = data.azurerm_client_config.me.object_id
}

resource "time_sleep" "settle" {
  create_duration = "45s"
  depends_on      = [azurerm_key_vault_managed_hardware_security_module_role_assignment.me]
}

resource "azurerm_key_vault_managed_hardware_security_module_key" "wrap" {
  name           = "wrap"
  managed_hsm_id = data.azurerm_key_vault_managed_hardware_security_module.this.id
  key_type       = "RSA-HSM"
  key_size       = 2048
  key_opts       = ["wrapKey"]
  depends_on     = [time_sleep.settle]
}

data "azurerm_key_vault_managed_hardware_security_module" "this" {
  name                = "orchard"
  resource_group_name = "orchard"
}
