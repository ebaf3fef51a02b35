# terraform apply -invoke=action.readiness_lro_wait.restart
action "readiness_lro_wait" "restart" {
  config {
    resource_id = "${azurerm_postgresql_flexible_server.this.id}/restart"
    api_version = "2024-08-01"

    start {
      method = "POST"
    }
  }
}
