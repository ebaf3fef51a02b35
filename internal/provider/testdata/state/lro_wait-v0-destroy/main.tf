resource "readiness_lro_wait" "this" {
  when        = "destroy"
  resource_id = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Test/things/deleted"
  api_version = "2024-01-01"
  until       = "gone"
  stable_for  = "0s"
  triggers    = { thing = "1" }
  timeouts { delete = "5m" }
}
