action "readiness_account_gate" "role" {
  config {
    host                   = "https://accounts.cloud.databricks.com"
    cross_account_role_arn = aws_iam_role.cross_account.arn
  }
}
