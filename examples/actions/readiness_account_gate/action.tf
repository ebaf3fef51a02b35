action "readiness_account_gate" "role" {
  config {
    host                   = "https://accounts.cloud.databricks.com"
    cross_account_role_arn = aws_iam_role.cross_account.arn
  }
}

# before_create holds this resource back until the action ends. Others can depend on it.
resource "terraform_data" "role_ready" {
  triggers_replace = aws_iam_role.cross_account.unique_id

  lifecycle {
    action_trigger {
      events  = [before_create]
      actions = [action.readiness_account_gate.role]
    }
  }
}
