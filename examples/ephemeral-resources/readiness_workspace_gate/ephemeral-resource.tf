ephemeral "readiness_workspace_gate" "this" {
  host       = var.workspace_url
  stable_for = "0s" # It runs on every plan and apply.
}

provider "databricks" { host = ephemeral.readiness_workspace_gate.this.provider_host }
