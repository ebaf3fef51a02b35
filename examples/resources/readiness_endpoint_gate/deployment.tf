resource "readiness_endpoint_gate" "deployment" {
  http {
    url        = "${var.cluster_url}/apis/apps/v1/namespaces/shop/deployments/web"
    ca_pem     = var.cluster_ca_pem
    headers_wo = { Authorization = "Bearer ${var.cluster_token}" }

    # The first line that applies gives the state. Kubernetes leaves out a count of zero.
    state_path = <<-PATH
      (!(status.observedGeneration >= metadata.generation) && 'not observed')
      || (status.conditions[?reason == 'ProgressDeadlineExceeded'] && 'deadline exceeded')
      || ((status.updatedReplicas || `0`) != spec.replicas && 'updating')
      || ((status.replicas || `0`) != spec.replicas && 'old replicas remain')
      || ((status.availableReplicas || `0`) != spec.replicas && 'not available')
      || 'rolled out'
    PATH

    states {
      ready   = ["rolled out"]
      failed  = ["deadline exceeded"]
      pending = ["not observed", "updating", "old replicas remain", "not available"]
    }
  }

  triggers = { generation = kubernetes_deployment_v1.web.metadata[0].generation }
}
