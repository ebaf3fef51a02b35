# Each waiting gate holds one of the ten -parallelism slots. Raise it for many workspaces.
resource "readiness_workspace_gate" "team" {
  for_each = azurerm_databricks_workspace.team

  host                        = each.value.workspace_url
  azure_workspace_resource_id = each.value.id
  triggers                    = { workspace = each.value.workspace_id }
}
