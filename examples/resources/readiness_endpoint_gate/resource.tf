resource "readiness_endpoint_gate" "app" {
  http {
    url        = "https://app.example.com/health"
    headers_wo = { Authorization = "Bearer ${var.health_token}" }
    state_path = "status"

    states {
      ready = ["UP"]
    }
  }

  tcp {
    address = "db.example.com:5432"
  }

  dns {
    name         = "db.example.com"
    within_cidrs = ["10.0.0.0/8"]
  }

  triggers = { release = helm_release.app.metadata.revision }
}

# Any Databricks object, with the provider's credentials.
resource "readiness_endpoint_gate" "model" {
  http {
    url        = "${readiness_workspace_gate.this.url}/api/2.0/serving-endpoints/${databricks_model_serving.this.name}"
    auth       = "databricks"
    state_path = "state.ready"

    states {
      ready = ["READY"]
    }
  }

  triggers = { endpoint = databricks_model_serving.this.serving_endpoint_id }
}
