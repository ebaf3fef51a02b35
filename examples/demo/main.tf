# `make demo` applies this four times against the simulator. Each scene puts one wait between the workspace and the cluster.

terraform {
  required_providers {
    readiness = { source = "readiness/readiness" }
  }
}

variable "scene" { type = string }
variable "host" { type = string }

# Stands for a workspace resource. It reports "created" before its API works.
resource "terraform_data" "workspace" {
  provisioner "local-exec" {
    command     = "simulator create-workspace"
    environment = { WORKSPACE = var.host }
    quiet       = true
  }
}

# Stands for a time_sleep, so that the demo needs no other provider.
resource "terraform_data" "sleep" {
  count      = contains(["sleep", "trial"], var.scene) ? 1 : 0
  depends_on = [terraform_data.workspace]

  provisioner "local-exec" {
    command = "sleep ${var.scene == "trial" ? 8 : 3}"
    quiet   = true
  }
}

resource "readiness_workspace_gate" "default" {
  count = var.scene == "gate" ? 1 : 0

  host     = var.host
  triggers = { workspace = terraform_data.workspace.id }
}

resource "readiness_workspace_gate" "private" {
  count = var.scene == "private" ? 1 : 0

  host     = var.host
  triggers = { workspace = terraform_data.workspace.id }
  checks   = ["identity"]
  grace    = "3s" # 10 minutes by default for this reply
}

resource "readiness_workspace_gate" "trial" {
  count = var.scene == "trial" ? 1 : 0

  host       = var.host
  triggers   = { workspace = terraform_data.workspace.id }
  name       = "terraform_data.sleep"
  trial_for  = "8s" # what the sleep has
  stable_for = "2s" # only to keep the demo short
}

# Stands for a cluster, or anything else that needs the workspace.
resource "terraform_data" "cluster" {
  depends_on = [
    terraform_data.sleep,
    readiness_workspace_gate.default,
    readiness_workspace_gate.private,
  ]

  provisioner "local-exec" {
    command     = "simulator create-cluster"
    environment = { WORKSPACE = var.host }
    quiet       = true
  }
}
