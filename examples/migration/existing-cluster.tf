resource "databricks_cluster" "mounts" {
  cluster_name            = "mounts"
  spark_version           = "16.4.x-scala2.12"
  node_type_id            = "m5d.large"
  num_workers             = 1
  autotermination_minutes = 10
  is_pinned               = true

  aws_attributes {
    instance_profile_arn = databricks_instance_profile.mounts.id
  }
}

resource "readiness_mount_cluster" "this" {
  host                = readiness_workspace_gate.this.provider_host
  existing_cluster_id = databricks_cluster.mounts.id
}
