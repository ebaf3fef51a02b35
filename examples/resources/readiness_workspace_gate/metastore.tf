resource "readiness_workspace_gate" "catalog" {
  host           = readiness_workspace_gate.this.provider_host
  metastore_id   = databricks_metastore_assignment.this.metastore_id
  system_schemas = ["access"]

  identity_federation {
    account_host = "accounts.azuredatabricks.net"
    account_id   = var.account_id
    workspace_id = databricks_metastore_assignment.this.workspace_id
  }

  triggers = { assignment = databricks_metastore_assignment.this.id }
}

resource "databricks_system_schema" "access" {
  schema     = "access"
  depends_on = [readiness_workspace_gate.catalog]
}

resource "databricks_mws_permission_assignment" "engineers" {
  provider     = databricks.account
  workspace_id = databricks_metastore_assignment.this.workspace_id
  principal_id = databricks_group.engineers.id
  permissions  = ["USER"]
  depends_on   = [readiness_workspace_gate.catalog]
}

# Grants in the workspace depend on this one.
resource "readiness_workspace_gate" "engineers" {
  host   = readiness_workspace_gate.this.provider_host
  checks = []

  principals {
    groups = [databricks_group.engineers.display_name]
  }

  triggers = { assignment = databricks_mws_permission_assignment.engineers.id }
}
