resource "readiness_workspace_gate" "this" {
  host         = "https://workspace.example.test:443/?o=1234567890123456"
  checks       = ["identity", "settings"]
  metastore_id = "5e7a5702-0000-4000-8000-000000000001"

  storage {
    role_arn = "arn:aws:iam::123456789012:role/lake"
    url      = "s3://lake/"
  }
  storage {
    access_connector_id = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Databricks/accessConnectors/lake"
    url                 = "abfss://lake/"
  }

  stable_for = "0s"
}
