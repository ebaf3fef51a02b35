# Before, and asked again on every plan:
#   data "http" "healthy" {
#     url = "https://${aws_lb.this.dns_name}/health"
#     retry { attempts = 60 }
#   }

resource "readiness_endpoint_gate" "healthy" {
  http     = [{ url = "https://${aws_lb.this.dns_name}/health", body_regex = "ok" }]
  triggers = { balancer = aws_lb.this.arn }
}
