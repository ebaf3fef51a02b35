resource "readiness_workspace_gate" "this" {
  host           = "workspace.example.test:443"
  checks         = ["identity", "jobs"]
  private_cidrs  = ["127.0.0.0/8"]
  canaries       = ["dbfs"]
  system_schemas = ["access"]

  principals {
    users = []
  }

  storage {
    credential = "lake"
    url        = "s3://lake/"
    read_only  = true
  }

  token_wo = "sim-personal-token"

  stable_for = "0s"
  grace      = "90s"
  polling { min_interval = "10ms" }

  rules {
    check   = "jobs"
    status  = [403]
    verdict = "pending"
    grace   = "1m"
  }

  triggers = { workspace = "1" }
  timeouts { create = "5m" }
}
