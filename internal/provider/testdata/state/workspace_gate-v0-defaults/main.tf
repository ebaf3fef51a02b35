resource "readiness_workspace_gate" "this" {
  host = "workspace.example.test:443"
}
