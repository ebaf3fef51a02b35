resource "readiness_workspace_gate" "this" {
  host                        = azurerm_databricks_workspace.this.workspace_url
  azure_workspace_resource_id = azurerm_databricks_workspace.this.id

  # depends_on alone would not run the gate again when the workspace is replaced.
  triggers = { workspace = azurerm_databricks_workspace.this.workspace_id }
}

# Every resource of this provider now waits for the gate.
provider "databricks" {
  host = readiness_workspace_gate.this.provider_host
}

# Data sources do not, so they depend on this. If they depended on the gate itself,
# any edit of the gate would defer them, and could replace what uses them.
resource "terraform_data" "ready" {
  input = readiness_workspace_gate.this.provider_host
}

data "databricks_spark_version" "lts" {
  long_term_support = true
  depends_on        = [terraform_data.ready]
}
