resource "time_sleep" "this" {
  create_duration  = "1ms"
  destroy_duration = "2ms"
  triggers         = { thing = "1" }
}
