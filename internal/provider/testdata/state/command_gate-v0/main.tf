resource "readiness_command_gate" "this" {
  command           = ["sh", "-c", "echo '{\"state\":\"up\"}'"]
  working_dir       = "."
  env               = { NAME = "value" }
  ready_exit_codes  = [0, 1]
  failed_exit_codes = [3]
  stdout_regex      = "state"
  state_path        = "state"

  states {
    ready = ["up"]
  }

  error_path = "why"
  stable_for = "0s"
  min_wait   = "10ms"
  on_failure = "warn"
  triggers   = { id = "1" }
}
