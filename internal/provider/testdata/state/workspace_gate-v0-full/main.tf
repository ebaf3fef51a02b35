resource "readiness_workspace_gate" "this" {
  host           = "https://workspace.example.test:443/?o=1234567890123456"
  checks         = ["identity", "jobs"]
  canaries       = ["dbfs"]
  system_schemas = ["access"]

  principals {
    groups             = ["analysts"]
    users              = []
    service_principals = []
  }

  storage {
    credential = "lake"
    url        = "s3://lake/"
    read_only  = true
  }

  identity_federation {
    account_host = "workspace.example.test:443"
    account_id   = "acc00000-0000-4000-8000-000000000002"
    workspace_id = "1234567890123456"
  }

  grant {
    catalog    = "main"
    privileges = ["BROWSE"]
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
  }
}
