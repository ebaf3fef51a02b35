resource "readiness_workspace_gate" "private" {
  host                        = azurerm_databricks_workspace.this.workspace_url
  azure_workspace_resource_id = azurerm_databricks_workspace.this.id
  private_cidrs               = azurerm_subnet.endpoints.address_prefixes

  triggers = {
    workspace = azurerm_databricks_workspace.this.workspace_id
    endpoint  = azurerm_private_endpoint.ui_api.private_service_connection[0].private_ip_address
  }
  depends_on = [
    azurerm_private_dns_zone_virtual_network_link.databricks,
    azurerm_subnet_network_security_group_association.public,
    azurerm_subnet_network_security_group_association.private,
  ]
}
