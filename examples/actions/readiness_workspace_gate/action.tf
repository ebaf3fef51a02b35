action "readiness_workspace_gate" "this" {
  config {
    host = azurerm_databricks_workspace.this.workspace_url
  }
}

# before_create holds this resource back until the action ends. Others can depend on it.
resource "terraform_data" "workspace_ready" {
  triggers_replace = azurerm_databricks_workspace.this.workspace_id

  lifecycle {
    action_trigger {
      events  = [before_create]
      actions = [action.readiness_workspace_gate.this]
    }
  }
}
