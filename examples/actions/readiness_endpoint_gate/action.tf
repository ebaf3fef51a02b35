action "readiness_endpoint_gate" "app" {
  config {
    http {
      url = "https://app.example.com/health"
    }
  }
}

# before_create holds this resource back until the action ends. Others can depend on it.
resource "terraform_data" "app_ready" {
  lifecycle {
    action_trigger {
      events  = [before_create]
      actions = [action.readiness_endpoint_gate.app]
    }
  }
}
