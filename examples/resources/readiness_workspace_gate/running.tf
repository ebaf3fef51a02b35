resource "databricks_sql_endpoint" "this" {
  name         = "reports"
  cluster_size = "2X-Small"
  no_wait      = true # The gate waits instead.
}

# A gate of its own waits again only for a new warehouse, and not for one that has stopped by itself.
resource "readiness_workspace_gate" "warehouse" {
  host       = databricks_mws_workspaces.this.workspace_url
  warehouses = [databricks_sql_endpoint.this.id]
  triggers   = { warehouse = databricks_sql_endpoint.this.id }
}

# The gate starts nothing. It waits for what something else has started or deployed.
resource "readiness_workspace_gate" "running" {
  host              = databricks_mws_workspaces.this.workspace_url
  apps              = ["dashboard"]
  serving_endpoints = [databricks_model_serving.this.name]

  # An endpoint that is made anew keeps its name.
  triggers = { endpoint = databricks_model_serving.this.serving_endpoint_id }

  timeouts { create = "45m" } # Building a model's container can outlast the default.
}
