resource "readiness_drain_gate" "this" {
  databricks {
    host = "workspace.example.test:443"
  }

  aws {
    region     = "eu-central-1"
    subnet_ids = ["subnet-0a"]
    tags       = { Team = "data" }

    terminate {
      after = "15m"
      tags  = { Workspace = "analytics" }
    }
  }

  timeouts { delete = "1h" }
}
