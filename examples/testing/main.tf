terraform {
  required_providers {
    azurerm   = { source = "hashicorp/azurerm" }
    readiness = { source = "readiness/readiness" }
  }
}

resource "azurerm_databricks_workspace" "this" {
  name                = "analytics"
  resource_group_name = "analytics"
  location            = "westeurope"
  sku                 = "premium"
}

resource "readiness_workspace_gate" "this" {
  host                        = azurerm_databricks_workspace.this.workspace_url
  azure_workspace_resource_id = azurerm_databricks_workspace.this.id
  triggers                    = { workspace = azurerm_databricks_workspace.this.workspace_id }
}

output "host" {
  value = readiness_workspace_gate.this.provider_host
}
