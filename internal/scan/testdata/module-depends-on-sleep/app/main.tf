data "azurerm_subscription" "here" {}

resource "azurerm_management_lock" "here" {
  name       = "orchard"
  scope      = data.azurerm_subscription.here.id
  lock_level = "CanNotDelete"
}
