# `make demo` applies this three times against the simulator, one scene at a time.

terraform {
  required_providers {
    readiness = { source = "readiness/readiness" }
  }
}

variable "scene" { type = string }
variable "simulator" { type = string }
variable "late_workspace" { type = string }
variable "private_workspace" { type = string }

# Stands for a workspace resource. It reports "created" at once; the API then fails for 3 s, works, and fails again.
resource "terraform_data" "workspace" {
  count = var.scene == "private" ? 0 : 1

  provisioner "local-exec" {
    interpreter = [var.simulator, "create"]
    command     = var.late_workspace
    quiet       = true
  }
}

resource "terraform_data" "sleep" {
  count      = var.scene == "sleep" ? 1 : 0
  depends_on = [terraform_data.workspace]

  provisioner "local-exec" { command = "sleep 2" }
}

resource "readiness_workspace_gate" "late" {
  count = var.scene == "gate" ? 1 : 0

  host       = var.late_workspace
  triggers   = { workspace = terraform_data.workspace[0].id }
  stable_for = "3s"
}

# Stands for a cluster, or anything else that needs the workspace.
resource "terraform_data" "cluster" {
  count      = var.scene == "private" ? 0 : 1
  depends_on = [terraform_data.sleep, readiness_workspace_gate.late]

  provisioner "local-exec" {
    interpreter = [var.simulator, "call"]
    command     = var.late_workspace
    quiet       = true
  }
}

resource "readiness_workspace_gate" "private" {
  count = var.scene == "private" ? 1 : 0

  host     = var.private_workspace
  triggers = { workspace = var.private_workspace }
  checks   = ["identity"]
  grace    = "3s" # 10 minutes by default for this reply
}
