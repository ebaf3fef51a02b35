action "readiness_access_gate" "secrets" {
  config {
    key_vault { url = azurerm_key_vault.this.vault_uri }
  }
}

# before_create holds this resource back until the action ends. Others can depend on it.
resource "terraform_data" "secrets_ready" {
  triggers_replace = azurerm_role_assignment.runner.id

  lifecycle {
    action_trigger {
      events  = [before_create]
      actions = [action.readiness_access_gate.secrets]
    }
  }
}
