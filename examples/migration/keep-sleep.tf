resource "time_sleep" "workspace" {
  create_duration = "0s"
  depends_on      = [readiness_workspace_gate.this]

  # A new duration would be a pending change of the sleep.
  lifecycle {
    ignore_changes = [create_duration]
  }
}
