# A trial beside time_sleep.workspace. Nothing depends on it.
resource "readiness_workspace_gate" "workspace" {
  name      = "time_sleep.workspace"
  trial_for = "300s" # what the sleep has

  host     = azurerm_databricks_workspace.this.workspace_url
  triggers = { workspace = azurerm_databricks_workspace.this.workspace_id }
}
