resource "readiness_drain_gate" "compute" {
  databricks {
    host = databricks_mws_workspaces.this.workspace_url
  }

  aws {
    region     = "eu-central-1"
    subnet_ids = module.vpc.private_subnets
  }

  # Replacing the workspace replaces the gate, which drains the old one first.
  triggers = { workspace = databricks_mws_workspaces.this.workspace_id }

  # Databricks needs this policy to terminate instances, so it must outlive them.
  depends_on = [aws_iam_role_policy_attachment.cross_account]
}

resource "databricks_instance_pool" "this" {
  instance_pool_name                    = "jobs"
  node_type_id                          = "m5d.large"
  idle_instance_autotermination_minutes = 10

  depends_on = [readiness_drain_gate.compute]
}
