# Reads can pass while the workspace's storage still lags, so the gate makes the same kind of write.
resource "readiness_workspace_gate" "writable" {
  host     = databricks_mws_workspaces.this.workspace_url
  canaries = ["global_init_script"]
  triggers = { workspace = databricks_mws_workspaces.this.workspace_id }
}

resource "databricks_global_init_script" "proxy" {
  name       = "proxy"
  source     = "${path.module}/proxy.sh"
  depends_on = [readiness_workspace_gate.writable]
}
