resource "readiness_mount_cluster" "this" {
  host                    = "https://workspace.example.test:443"
  cluster_name            = "mounts"
  spark_conf              = { "spark.sql.shuffle.partitions" = "1" }
  custom_tags             = { Team = "data" }
  autotermination_minutes = 20
  pinned                  = true

  states {
    pending = ["SOME_CODE"]
  }

  stable_for = "0s"
  grace      = "90s"
  polling {
    min_interval    = "10ms"
    max_interval    = "1s"
    attempt_timeout = "20s"
  }

  rules {
    status        = [409]
    error_code    = "Conflict"
    message_regex = "busy"
    verdict       = "pending"
    grace         = "1m"
  }

  timeouts {
    create = "5m"
    update = "6m"
    delete = "7m"
  }
}
