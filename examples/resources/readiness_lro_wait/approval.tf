# The endpoint is "Succeeded" long before the other side approves it.
resource "readiness_lro_wait" "approved" {
  resource_id = azurerm_private_endpoint.partner.id
  api_version = "2024-05-01"
  triggers    = { nic = azurerm_private_endpoint.partner.network_interface[0].id }

  preset     = "private_endpoint_connection"
  state_path = "map(&properties.privateLinkServiceConnectionState.status, properties.manualPrivateLinkServiceConnections)"

  polling { max_interval = "1m" }
  timeouts { create = "4h" }
}
