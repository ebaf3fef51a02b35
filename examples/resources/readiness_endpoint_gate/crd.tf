resource "readiness_endpoint_gate" "crd" {
  http {
    url        = "${var.cluster_url}/apis/apiextensions.k8s.io/v1/customresourcedefinitions/certificates.cert-manager.io"
    ca_pem     = var.cluster_ca_pem
    headers_wo = { Authorization = "Bearer ${var.cluster_token}" }
    state_path = "status.conditions[?type == 'Established' && status == 'True'] && 'established' || 'not established'"

    states {
      ready   = ["established"]
      pending = ["not established"]
    }
  }

  triggers = { release = helm_release.cert_manager.metadata.revision }
}
