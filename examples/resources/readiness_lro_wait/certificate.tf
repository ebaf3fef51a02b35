# This resource can stay at "Initialized" until the order is verified. Accept that word if verification comes later.
resource "readiness_lro_wait" "certificate" {
  resource_id = "${azurerm_app_service_certificate_order.this.id}/certificates/site"
  api_version = "2023-12-01"
  triggers    = { order = azurerm_app_service_certificate_order.this.id }

  start {
    method = "PUT"
    body = jsonencode({
      location   = "global"
      properties = { keyVaultId = azurerm_key_vault.this.id, keyVaultSecretName = "site" }
    })
  }

  preset = "certificate_order_certificate"

  states {
    ready = ["Initialized"]
  }
}
