# `make test-live` applies this. It only reads.

terraform {
  required_providers {
    readiness = { source = "readiness/readiness" }
  }
}

variable "host" { type = string }
variable "subscription_id" { type = string }

resource "readiness_workspace_gate" "live" {
  count = var.host == "" ? 0 : 1

  host       = var.host
  checks     = ["identity", "spark_versions", "node_types", "clusters", "jobs", "workspace_files"]
  stable_for = "2s"
  grace      = "10s"
  timeouts { create = "1m" }
}

resource "readiness_endpoint_gate" "live" {
  count = length(readiness_workspace_gate.live)

  http = [{
    url        = "${readiness_workspace_gate.live[0].url}/api/2.0/workspace/get-status?path=/"
    auth       = "databricks"
    state_path = "object_type"
    states     = { ready = ["DIRECTORY"] }
  }]
  grace = "10s"
  timeouts { create = "1m" }
}

resource "readiness_lro_wait" "live" {
  count = var.subscription_id == "" ? 0 : 1

  resource_id = "/subscriptions/${var.subscription_id}/providers/Microsoft.Resources"
  api_version = "2021-04-01"
  preset      = "provider_registration"
  grace       = "10s"
  timeouts { create = "1m" }
}
