resource "readiness_workspace_gate" "this" {
  host     = azurerm_databricks_workspace.this.workspace_url
  triggers = { workspace = azurerm_databricks_workspace.this.workspace_id }

  # The trial. Remove both lines when readiness report says that it can end.
  min_wait   = "300s" # what the sleep had
  on_failure = "warn"

  timeouts {
    create = "8m" # so that a wrong gate costs little more than the sleep
  }
}
