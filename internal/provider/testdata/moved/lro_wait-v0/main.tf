resource "readiness_lro_wait" "this" {
  when        = "destroy"
  resource_id = "/subscriptions/s/resourceGroups/my group/providers/Microsoft.Test/things/one"
  api_version = "2024-01-01"
  triggers    = { thing = "1" }
}

moved {
  from = time_sleep.this
  to   = readiness_lro_wait.this
}
