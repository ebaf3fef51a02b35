resource "readiness_lro_wait" "this" {
  resource_id = "/subscriptions/s/resourceGroups/my group/providers/Microsoft.Test/things/one"
  api_version = "2024-01-01"

  start {
    method     = "PUT"
    body_wo    = jsonencode({ a = 1 })
    idempotent = true
  }

  state_path = "status"
  error_path = "why"

  states {
    ready   = ["Done"]
    pending = ["Busy"]
  }

  export = { name = "name" }
}
