# The POST returns at once, and the state is on another URL, so it takes two waits.
resource "readiness_lro_wait" "register" {
  resource_id = "/subscriptions/${var.subscription_id}/providers/Microsoft.Databricks/register"
  api_version = "2021-04-01"

  start {
    method     = "POST"
    idempotent = true
  }

  triggers = { subscription = var.subscription_id }
}

resource "readiness_lro_wait" "registered" {
  resource_id = "/subscriptions/${var.subscription_id}/providers/Microsoft.Databricks"
  api_version = "2021-04-01"
  preset      = "provider_registration"
  triggers    = { request = readiness_lro_wait.register.id }
}
