resource "readiness_workspace_gate" "can_create" {
  host = readiness_workspace_gate.this.provider_host

  grant {
    metastore  = databricks_metastore_assignment.this.metastore_id
    privileges = ["CREATE_CATALOG"]
  }
  # The caller has the privilege through this group.
  triggers = { membership = databricks_group_member.deployer.id }
}

resource "databricks_catalog" "sales" {
  name       = "sales"
  depends_on = [readiness_workspace_gate.can_create]
}
