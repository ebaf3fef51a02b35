mock_provider "azurerm" {
  mock_resource "azurerm_databricks_workspace" {
    defaults = {
      id            = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/mock/providers/Microsoft.Databricks/workspaces/mock"
      workspace_url = "mock.example.com"
    }
  }
}

mock_provider "readiness" {
  mock_resource "readiness_workspace_gate" {
    defaults = { provider_host = "https://gate.example.com" }
  }
}

run "host_comes_from_the_gate" {
  assert {
    condition     = output.host == "https://gate.example.com"
    error_message = "Callers would not wait for the gate."
  }
}
