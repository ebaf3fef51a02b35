resource "readiness_account_gate" "role" {
  host                   = "https://accounts.cloud.databricks.com"
  account_id             = var.account_id
  cross_account_role_arn = aws_iam_role.cross_account.arn

  triggers   = { role = aws_iam_role.cross_account.unique_id }
  depends_on = [aws_iam_role_policy_attachment.cross_account]
}

resource "databricks_mws_credentials" "this" {
  credentials_name = "analytics"
  role_arn         = aws_iam_role.cross_account.arn
  depends_on       = [readiness_account_gate.role]
}
