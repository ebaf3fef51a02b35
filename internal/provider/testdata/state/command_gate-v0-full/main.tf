resource "readiness_command_gate" "this" {
  command           = ["sh", "-c", "echo '{\"state\":\"up\"}'"]
  working_dir       = "."
  env               = { NAME = "value" }
  ready_exit_codes  = [0, 1]
  failed_exit_codes = [3]
  stdout_regex      = "state"
  state_path        = "state"

  states {
    ready   = ["up"]
    pending = ["starting"]
    failed  = ["down"]
  }

  error_path = "why"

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
