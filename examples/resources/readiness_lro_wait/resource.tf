# A new job id for each sync. With an old id, the old job's "Completed" would be read.
resource "random_uuid" "job" {
  keepers = { commit = var.commit }
}

resource "readiness_lro_wait" "sync" {
  resource_id = "${azapi_resource.repo.id}/sourceControlSyncJobs/${random_uuid.job.result}"
  api_version = "2023-11-01"
  triggers    = { job = random_uuid.job.result }

  start {
    method = "PUT"
    body   = jsonencode({ properties = { commitId = "" } })
  }

  preset = "automation_sync_job"
  export = { job = "properties.sourceControlSyncJobId" }
}
