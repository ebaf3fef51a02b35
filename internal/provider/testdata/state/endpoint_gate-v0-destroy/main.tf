resource "readiness_endpoint_gate" "this" {
  when = "destroy"

  http {
    url  = "https://workspace.example.test:443/api/2.0/workspace/get-status"
    auth = "databricks"
  }

  stable_for = "0s"
  timeouts { delete = "5m" }
}
