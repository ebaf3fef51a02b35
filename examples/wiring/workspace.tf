resource "readiness_workspace_gate" "this" {
  host                        = azurerm_databricks_workspace.this.workspace_url
  azure_workspace_resource_id = azurerm_databricks_workspace.this.id

  # A new workspace runs the gate again.
  triggers = { workspace = azurerm_databricks_workspace.this.workspace_id }
}

provider "databricks" {
  host = azurerm_databricks_workspace.this.workspace_url
}

data "databricks_spark_version" "lts" {
  long_term_support = true
  depends_on        = [readiness_workspace_gate.this]
}

resource "databricks_directory" "reports" {
  path       = "/Shared/reports"
  depends_on = [readiness_workspace_gate.this]
}
