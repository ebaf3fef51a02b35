resource "readiness_workspace_gate" "this" {
  host                        = azurerm_databricks_workspace.this.workspace_url
  azure_workspace_resource_id = azurerm_databricks_workspace.this.id

  # depends_on alone would not run the gate again when the workspace is replaced.
  triggers = { workspace = azurerm_databricks_workspace.this.workspace_id }
}

# Every resource of this provider now waits for the gate.
provider "databricks" {
  host = readiness_workspace_gate.this.url
}

# Data sources do not: they need depends_on.
data "databricks_spark_version" "lts" {
  long_term_support = true
  depends_on        = [readiness_workspace_gate.this]
}
