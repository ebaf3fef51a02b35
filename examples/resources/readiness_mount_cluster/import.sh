terraform import readiness_mount_cluster.this dbc-a1b2c3.cloud.databricks.com/0123-456789-abcdefgh
