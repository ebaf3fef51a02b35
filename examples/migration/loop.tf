# Before:
#   provisioner "local-exec" {
#     command = "until az rest --url ... --query properties.state -o tsv | grep Running; do sleep 10; done"
#   }

resource "readiness_lro_wait" "running" {
  resource_id = azurerm_kusto_cluster.this.id
  api_version = "2024-04-13"
  state_path  = "properties.state"

  states {
    ready  = ["Running"]
    failed = ["Deleted"]
  }

  triggers = { cluster = azurerm_kusto_cluster.this.uri }
}
