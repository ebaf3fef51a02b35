action "readiness_command_gate" "database" {
  config {
    command = ["pg_isready", "--host", "db.example.com"]
  }
}

# before_create holds this resource back until the action ends. Others can depend on it.
resource "terraform_data" "database_ready" {
  lifecycle {
    action_trigger {
      events  = [before_create]
      actions = [action.readiness_command_gate.database]
    }
  }
}
