resource "readiness_endpoint_gate" "app" {
  http = [{
    url        = "https://app.example.com/health"
    headers_wo = { Authorization = "Bearer ${var.health_token}" }
    state_path = "status"
    states     = { ready = ["UP"] }
  }]
  tcp = [{ address = "db.example.com:5432" }]
  dns = [{ name = "db.example.com", within_cidrs = ["10.0.0.0/8"] }]

  triggers = { release = helm_release.app.metadata.revision }
}

# Any Databricks object, with the provider's credentials.
resource "readiness_endpoint_gate" "model" {
  http = [{
    url        = "${readiness_workspace_gate.this.url}/api/2.0/serving-endpoints/${databricks_model_serving.this.name}"
    auth       = "databricks"
    state_path = "state.ready"
    states     = { ready = ["READY"] }
  }]

  triggers = { endpoint = databricks_model_serving.this.serving_endpoint_id }
}

# A role assignment has propagated when a call that needs it works.
resource "readiness_endpoint_gate" "vault" {
  http = [{
    url   = "${azurerm_key_vault.this.vault_uri}secrets?api-version=7.4"
    auth  = "azure"
    scope = "https://vault.azure.net/.default"
  }]

  triggers = { role = azurerm_role_assignment.secrets.id }
}
