resource "readiness_endpoint_gate" "this" {
  http {
    name       = "api"
    url        = "https://workspace.example.test:443/api/2.0/workspace/get-status"
    headers_wo = { Authorization = "Bearer sim-personal-token" }
    status     = [200]
    state_path = "object_type"

    states {
      ready = ["DIRECTORY"]
    }
  }

  tcp {
    address = "workspace.example.test:443"
    tls     = true
  }

  dns {
    name         = "127.0.0.1"
    within_cidrs = ["127.0.0.0/8"]
  }

  stable_for = "0s"
}
