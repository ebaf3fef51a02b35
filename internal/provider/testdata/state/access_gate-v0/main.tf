resource "readiness_access_gate" "this" {
  key_vault {
    url     = "https://data.example.test:443"
    objects = ["secrets", "keys"]
  }
  storage_container {
    url   = "https://data.example.test:443/data"
    write = true
  }
  app_configuration { url = "https://data.example.test:443" }
  role_assignment {
    id           = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Authorization/roleAssignments/aaaaaaaa-1111-2222-3333-444444444444"
    actions      = ["Microsoft.Storage/storageAccounts/read"]
    data_actions = ["Microsoft.Storage/storageAccounts/blobServices/containers/blobs/read"]
  }

  stable_for = "0s"
  grace      = "15m"
  polling {
    min_interval    = "10ms"
    max_interval    = "1s"
    attempt_timeout = "20s"
  }

  rules {
    status        = [409]
    error_code    = "Conflict"
    message_regex = "busy"
    verdict       = "pending"
  }

  triggers = { role = "1" }
  timeouts {
    create = "5m"
    update = "6m"
  }
}
