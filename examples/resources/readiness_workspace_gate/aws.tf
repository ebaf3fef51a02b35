# Signs in with DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET, as the account provider does.
resource "readiness_workspace_gate" "aws" {
  host       = databricks_mws_workspaces.this.workspace_url
  triggers   = { workspace = databricks_mws_workspaces.this.workspace_id }
  depends_on = [aws_s3_bucket_policy.root]
}
