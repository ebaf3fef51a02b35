variable "principal" { type = string }

resource "azurerm_role_assignment" "this" {
  scope                = "/subscriptions/00000000-0000-0000-0000-000000000000"
  role_definition_name = "Reader"
  principal_id         = var.principal
}

output "assignment" { value = azurerm_role_assignment.this }
