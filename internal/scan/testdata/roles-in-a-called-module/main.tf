variable "workers" { type = set(string) }

module "role" {
  source    = "./role"
  for_each  = var.workers
  principal = each.key
}

resource "time_sleep" "settle" {
  create_duration = "45s"
  depends_on      = [module.role]
}
