resource "readiness_mount_cluster" "this" {
  host                 = readiness_workspace_gate.this.provider_host
  instance_profile_arn = databricks_instance_profile.mounts.id
}

resource "databricks_mount" "bucket" {
  name       = "lake"
  cluster_id = readiness_mount_cluster.this.cluster_id

  s3 {
    bucket_name = aws_s3_bucket.lake.bucket
  }
}
