resource "readiness_workspace_gate" "this" {
  host                        = azurerm_databricks_workspace.this.workspace_url
  azure_workspace_resource_id = azurerm_databricks_workspace.this.id

  # depends_on alone would not run the gate again when the workspace is replaced.
  triggers = { workspace = azurerm_databricks_workspace.this.workspace_id }
}
