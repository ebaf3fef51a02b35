variable "account_id" { type = string }
variable "policy" { type = string }

provider "databricks" {
  host       = "https://accounts.cloud.databricks.com"
  account_id = var.account_id
}

resource "aws_iam_role" "cross_account" {
  name               = "example"
  assume_role_policy = var.policy
}

resource "aws_iam_role_policy" "cross_account" {
  role   = aws_iam_role.cross_account.id
  policy = var.policy
}

resource "time_sleep" "role" {
  create_duration = "20s"
  depends_on      = [aws_iam_role_policy.cross_account]
}

resource "databricks_mws_credentials" "this" {
  account_id       = var.account_id
  credentials_name = "example"
  role_arn         = aws_iam_role.cross_account.arn
  depends_on       = [time_sleep.role]
}
