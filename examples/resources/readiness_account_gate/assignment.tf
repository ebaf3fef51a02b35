resource "readiness_account_gate" "metastore" {
  host         = "https://accounts.cloud.databricks.com"
  account_id   = var.account_id
  workspace_id = databricks_metastore_assignment.this.workspace_id
  metastore_id = databricks_metastore_assignment.this.metastore_id
  triggers     = { assignment = databricks_metastore_assignment.this.id }
}

resource "databricks_mws_permission_assignment" "admins" {
  workspace_id = databricks_metastore_assignment.this.workspace_id
  principal_id = databricks_group.admins.id
  permissions  = ["ADMIN"]
  depends_on   = [readiness_account_gate.metastore]
}
