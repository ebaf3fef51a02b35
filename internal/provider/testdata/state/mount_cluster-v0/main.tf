resource "readiness_mount_cluster" "this" {
  host                    = "https://workspace.example.test:443"
  cluster_name            = "mounts"
  spark_conf              = { "spark.sql.shuffle.partitions" = "1" }
  custom_tags             = { Team = "data" }
  autotermination_minutes = 20

  states {
    pending = ["SOME_CODE"]
  }

  polling { max_interval = "10ms" }
}
