resource "readiness_drain_gate" "this" {
  databricks {
    host = "workspace.example.test:443"
  }

  aws {
    region             = "eu-central-1"
    subnet_ids         = ["subnet-0a"]
    network_interfaces = true
    tags               = { Team = "data" }

    terminate {
      after = "2m"
      tags  = { Workspace = "analytics" }
    }
  }

  stable_for = "0s"
  grace      = "90s"
  min_wait   = "10ms"
  on_failure = "warn"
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

  triggers = { run = "1" }
  timeouts {
    create = "5m"
    update = "6m"
    delete = "7m"
  }
}
