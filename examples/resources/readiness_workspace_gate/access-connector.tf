resource "readiness_workspace_gate" "connector" {
  host   = readiness_workspace_gate.this.provider_host
  checks = []

  # On AWS, give role_arn = aws_iam_role.lake.arn in place of access_connector_id.
  storage {
    access_connector_id = azurerm_databricks_access_connector.lake.id
    url                 = "abfss://lake@${azurerm_storage_account.lake.primary_dfs_host}/"
    external_location   = "lake"
  }

  triggers   = { assignment = azurerm_role_assignment.lake.id }
  depends_on = [azurerm_storage_container.lake]
}

resource "databricks_storage_credential" "connector" {
  name = "lake"
  azure_managed_identity {
    access_connector_id = azurerm_databricks_access_connector.lake.id
  }
  depends_on = [readiness_workspace_gate.connector]
}
