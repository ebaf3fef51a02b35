resource "readiness_lro_wait" "this" {
  resource_id = "/subscriptions/s/resourceGroups/my group/providers/Microsoft.Test/things/one"
  api_version = "2024-01-01"

  start {
    method     = "PUT"
    body       = jsonencode({ a = 1 })
    idempotent = true
  }

  state_path = "status"
  error_path = "why"

  states {
    ready   = ["Done"]
    pending = ["Busy"]
    failed  = ["Broken"]
  }

  export  = { name = "name" }
  headers = { x-team = "data" }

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
