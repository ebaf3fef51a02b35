resource "databricks_mount" "old" {
  name       = "old"
  cluster_id = readiness_mount_cluster.this.cluster_id

  s3 {
    bucket_name      = aws_s3_bucket.old.bucket
    instance_profile = databricks_instance_profile.mounts.id
  }

  # This mount was made with no cluster_id. Adding one would unmount it.
  lifecycle {
    ignore_changes = [cluster_id]
  }
}
