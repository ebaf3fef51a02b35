resource "readiness_lro_wait" "this" {
  when        = "destroy"
  resource_id = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Test/things/deleted"
  api_version = "2024-01-01"
  until       = "gone"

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
    delete = "7m"
  }
}
