resource "readiness_command_gate" "this" {
  command = ["true"]
}
