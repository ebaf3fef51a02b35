terraform {
  required_providers {
    azurerm    = { source = "hashicorp/azurerm" }
    databricks = { source = "databricks/databricks" }
    readiness  = { source = "readiness/readiness" }
  }
}

provider "azurerm" {
  features {}
}

resource "azurerm_resource_group" "this" {
  name     = "readiness-example"
  location = "westeurope"
}

resource "azurerm_databricks_workspace" "this" {
  name                = "readiness-example"
  resource_group_name = azurerm_resource_group.this.name
  location            = azurerm_resource_group.this.location
  sku                 = "premium"
}

# 1. The gate is not created until the workspace's APIs have worked for 10 seconds in a row.
resource "readiness_workspace_gate" "this" {
  host                        = azurerm_databricks_workspace.this.workspace_url
  azure_workspace_resource_id = azurerm_databricks_workspace.this.id
  triggers                    = { workspace = azurerm_databricks_workspace.this.workspace_id }
}

# 2. The provider takes its host from the gate, so all of its resources wait.
provider "databricks" {
  host                        = readiness_workspace_gate.this.provider_host
  azure_workspace_resource_id = azurerm_databricks_workspace.this.id
}

resource "databricks_directory" "reports" {
  path = "/Shared/reports"
}

# 3. Data sources do not wait with their provider, so each one depends on the gate.
data "databricks_spark_version" "lts" {
  long_term_support = true
  depends_on        = [readiness_workspace_gate.this]
}

output "spark_version" {
  value = data.databricks_spark_version.lts.id
}
