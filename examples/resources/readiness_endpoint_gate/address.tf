resource "readiness_endpoint_gate" "ingress" {
  http {
    url            = "https://${azurerm_public_ip.ingress.ip_address}/health"
    headers        = { Host = "app.example.com" }
    expect_headers = { X-App-Version = var.app_version }
  }

  triggers = { address = azurerm_public_ip.ingress.id }
}
