resource "readiness_account_gate" "this" {
  host                   = "workspace.example.test:443"
  account_id             = "acc00000-0000-4000-8000-000000000002"
  cross_account_role_arn = "arn:aws:iam::123456789012:role/cross-account"
  workspace_id           = "1234567890123456"
  metastore_id           = "5e7a5702-0000-4000-8000-000000000001"
  token_wo               = "sim-personal-token"
  private_endpoint_rule {
    network_connectivity_config_id = "ncc00000-0000-4000-8000-000000000003"
    rule_id                        = "7e1e0000-0000-4000-8000-000000000004"
    until                          = "created"
  }

  stable_for = "0s"
  grace      = "90s"
  min_wait   = "10ms"
  on_failure = "warn"
  polling {
    min_interval    = "10ms"
    max_interval    = "1s"
    attempt_timeout = "20s"
  }

  rules {
    status        = [409]
    error_code    = "Conflict"
    message_regex = "busy"
    verdict       = "pending"
    grace         = "1m"
  }

  triggers = { run = "1" }
  timeouts {
    create = "5m"
    update = "6m"
  }
}
