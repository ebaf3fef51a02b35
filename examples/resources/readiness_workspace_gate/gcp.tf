provider "readiness" {
  databricks {
    google_service_account = var.provisioner_service_account
  }
}

resource "readiness_workspace_gate" "gcp" {
  host     = databricks_mws_workspaces.this.workspace_url
  triggers = { workspace = databricks_mws_workspaces.this.workspace_id }
}
