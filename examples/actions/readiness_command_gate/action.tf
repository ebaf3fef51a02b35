action "readiness_command_gate" "database" {
  config {
    command = ["pg_isready", "--host", "db.example.com"]
  }
}
