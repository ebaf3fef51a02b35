resource "readiness_command_gate" "crd" {
  command    = ["kubectl", "get", "crd", "certificates.cert-manager.io", "--output", "json"]
  state_path = "status.conditions[?type=='Established'].status"

  states {
    ready = ["True"]
  }

  triggers = { release = helm_release.cert_manager.id }
}
