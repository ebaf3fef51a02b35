variable "scope" { type = string }
variable "worker_id" { type = string }
variable "roles" { type = list(string) }

resource "azurerm_role_assignment" "worker" {
  count                = length(var.roles)
  scope                = var.scope
  role_definition_name = var.roles[count.index]
  principal_id         = var.worker_id
}

resource "time_sleep" "settle" {
  create_duration = "45s"
  depends_on      = [azurerm_role_assignment.worker]
}

resource "terraform_data" "start" {
  depends_on = [time_sleep.settle]
  provisioner "local-exec" {
    command = "./start-worker"
  }
}
