ephemeral "readiness_endpoint_gate" "database" {
  tcp {
    address = "db.example.com:5432"
  }

  stable_for = "0s"
}

resource "terraform_data" "migration" {
  depends_on = [ephemeral.readiness_endpoint_gate.database]
}
