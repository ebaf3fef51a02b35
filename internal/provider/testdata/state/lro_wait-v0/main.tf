resource "readiness_lro_wait" "this" {
  resource_id = "/subscriptions/s/resourceGroups/my group/providers/Microsoft.Test/things/one"
  api_version = "2024-01-01"

  start {
    method = "PUT"
    body   = jsonencode({ a = 1 })
  }

  state_path = "status"

  states {
    ready  = ["Done"]
    failed = ["Broken"]
  }

  export   = { name = "name" }
  headers  = { x-team = "data" }
  triggers = { run = "1" }
}
