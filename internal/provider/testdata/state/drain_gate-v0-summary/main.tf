resource "readiness_drain_gate" "this" {
  databricks {
    host = "workspace.example.test:443"
  }

  aws {
    vpc_id             = "vpc-0a"
    network_interfaces = true
  }

  stable_for = "0s"
  triggers   = { workspace = "1" }
}
