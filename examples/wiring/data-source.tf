resource "readiness_endpoint_gate" "api" {
  http     = [{ url = "https://${aws_lb.this.dns_name}/health" }]
  triggers = { balancer = aws_lb.this.arn }
}

# The input names the target, and nothing of the gate.
resource "terraform_data" "api" {
  input      = aws_lb.this.dns_name
  depends_on = [readiness_endpoint_gate.api]
}

data "http" "version" {
  url = "https://${terraform_data.api.output}/version"
}
