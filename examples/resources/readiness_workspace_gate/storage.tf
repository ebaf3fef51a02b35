resource "readiness_workspace_gate" "lake" {
  host   = readiness_workspace_gate.this.provider_host
  checks = []

  # The location's name is plain text: a reference to it would be a cycle.
  storage {
    credential        = databricks_storage_credential.lake.name
    url               = "s3://lake/"
    external_location = "lake"
  }

  triggers   = { role = aws_iam_role.lake.unique_id }
  depends_on = [aws_iam_role_policy_attachment.lake]
}

resource "databricks_external_location" "lake" {
  name            = "lake"
  url             = "s3://lake/"
  credential_name = databricks_storage_credential.lake.name
  depends_on      = [readiness_workspace_gate.lake]
}
