action "readiness_endpoint_gate" "app" {
  config {
    http {
      url = "https://app.example.com/health"
    }
  }
}
