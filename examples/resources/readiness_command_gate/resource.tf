variable "password" {
  type      = string
  ephemeral = true
}

# PostgreSQL takes a login.
resource "readiness_command_gate" "login" {
  command = ["psql", "--no-psqlrc", "--command", "select 1"]
  env = {
    PGHOST            = azurerm_postgresql_flexible_server.this.fqdn
    PGUSER            = "deployer"
    PGDATABASE        = "postgres"
    PGCONNECT_TIMEOUT = "10"
  }
  env_wo   = { PGPASSWORD = var.password }
  triggers = { server = azurerm_postgresql_flexible_server.this.id }

  # psql exits with 2 for a wrong password, as it does for a server that is not up yet.
  rules {
    message_regex = "password authentication failed"
    verdict       = "pending"
    grace         = "1m"
  }
}

# A table has been created, such as by a migration that runs elsewhere.
resource "readiness_command_gate" "table" {
  command      = ["psql", "--no-psqlrc", "-At", "--command", "select to_regclass('public.orders') is not null"]
  stdout_regex = "^t$"
  env          = readiness_command_gate.login.env
  env_wo       = { PGPASSWORD = var.password }
  triggers     = readiness_command_gate.login.triggers
}
