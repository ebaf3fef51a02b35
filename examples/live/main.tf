# `make test-live` applies this. It only reads.

terraform {
  required_providers {
    readiness = { source = "readiness/readiness" }
  }
}

variable "host" { type = string }
variable "subscription_id" { type = string }
variable "key_vault" { type = string }
variable "storage_container" { type = string }
variable "app_configuration" { type = string }
variable "role_assignment" { type = string }

resource "readiness_workspace_gate" "live" {
  count = var.host == "" ? 0 : 1

  host       = var.host
  checks     = ["identity", "spark_versions", "node_types", "clusters", "jobs", "workspace_files"]
  triggers   = { host = var.host }
  stable_for = "2s"
  grace      = "10s"
  timeouts { create = "1m" }
}

resource "readiness_endpoint_gate" "live" {
  count = length(readiness_workspace_gate.live)

  http {
    url        = "${readiness_workspace_gate.live[0].url}/api/2.0/workspace/get-status?path=/"
    auth       = "databricks"
    state_path = "object_type"

    states {
      ready = ["DIRECTORY"]
    }
  }

  triggers = { workspace = readiness_workspace_gate.live[0].id }
  grace    = "10s"
  timeouts { create = "1m" }
}

resource "readiness_lro_wait" "live" {
  count = var.subscription_id == "" ? 0 : 1

  resource_id = "/subscriptions/${var.subscription_id}/providers/Microsoft.Resources"
  api_version = "2021-04-01"
  preset      = "provider_registration"
  triggers    = { subscription = var.subscription_id }
  grace       = "10s"
  timeouts { create = "1m" }
}

resource "readiness_access_gate" "key_vault" {
  count = var.key_vault == "" ? 0 : 1

  key_vault { url = var.key_vault }
  triggers   = { vault = var.key_vault }
  stable_for = "2s"
  grace      = "10s"
  timeouts { create = "1m" }
}

resource "readiness_access_gate" "storage_container" {
  count = var.storage_container == "" ? 0 : 1

  storage_container { url = var.storage_container }
  triggers   = { container = var.storage_container }
  stable_for = "2s"
  grace      = "10s"
  timeouts { create = "1m" }
}

resource "readiness_access_gate" "app_configuration" {
  count = var.app_configuration == "" ? 0 : 1

  app_configuration { url = var.app_configuration }
  triggers   = { store = var.app_configuration }
  stable_for = "2s"
  grace      = "10s"
  timeouts { create = "1m" }
}

resource "readiness_access_gate" "role_assignment" {
  count = var.role_assignment == "" ? 0 : 1

  role_assignment { id = var.role_assignment }
  triggers   = { assignment = var.role_assignment }
  stable_for = "2s"
  grace      = "10s"
  timeouts { create = "1m" }
}
