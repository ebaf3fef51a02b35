# Holds a new workspace back until the old one's managed resource group is gone.
# This is indirect if the new one reuses the group's name, which may be free only later.
resource "readiness_lro_wait" "old_group_gone" {
  resource_id = "/subscriptions/${var.subscription_id}/resourceGroups/databricks-rg-old"
  api_version = "2021-04-01"
  until       = "gone"
  triggers    = { old_workspace = var.old_workspace_id }
}
