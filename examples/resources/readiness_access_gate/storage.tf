resource "readiness_access_gate" "blobs" {
  storage_container {
    url   = "${azurerm_storage_account.this.primary_blob_endpoint}${azurerm_storage_container.data.name}"
    write = true
  }
  triggers = { role = azurerm_role_assignment.blobs.id }
}
