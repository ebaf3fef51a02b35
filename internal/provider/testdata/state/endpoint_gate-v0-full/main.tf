resource "readiness_endpoint_gate" "this" {
  http {
    name           = "api"
    url            = "https://workspace.example.test:443/api/2.0/workspace/get-status"
    auth           = "databricks"
    headers        = { X-Team = "data" }
    expect_headers = { Content-Type = "application/json" }
    status         = [200]
    state_path     = "object_type"
    error_path     = "why"

    states {
      ready   = ["DIRECTORY"]
      pending = ["FILE"]
      failed  = ["LIBRARY"]
    }
  }

  tcp {
    name    = "tls"
    address = "workspace.example.test:443"
    tls     = true
  }

  dns {
    name         = "127.0.0.1"
    type         = "A"
    within_cidrs = ["127.0.0.0/8"]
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
