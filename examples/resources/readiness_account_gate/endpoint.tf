resource "readiness_account_gate" "endpoint" {
  host       = "https://accounts.azuredatabricks.net"
  account_id = var.account_id
  triggers   = { rule = databricks_mws_ncc_private_endpoint_rule.lake.rule_id }

  private_endpoint_rule {
    network_connectivity_config_id = databricks_mws_ncc_private_endpoint_rule.lake.network_connectivity_config_id
    rule_id                        = databricks_mws_ncc_private_endpoint_rule.lake.rule_id
    until                          = "created" # The approval depends on this gate.
  }
}
