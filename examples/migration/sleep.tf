# Before:
#   resource "time_sleep" "workspace" {
#     create_duration = "300s"
#     depends_on      = [azurerm_databricks_workspace.this]
#   }

moved {
  from = time_sleep.workspace
  to   = readiness_workspace_gate.this
}

resource "readiness_workspace_gate" "this" {
  host     = azurerm_databricks_workspace.this.workspace_url
  triggers = { workspace = azurerm_databricks_workspace.this.workspace_id }
}
