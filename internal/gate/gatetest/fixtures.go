package gatetest

import (
	"terraform-provider-readiness/internal/sim"
)

// Ids and arguments that the tests of several gates use.
const (
	Host         = `host = "one.cloud.databricks.com"; `
	Console      = `host = "accounts.cloud.databricks.com"; account_id = "` + sim.AccountID + `"; `
	Role         = `cross_account_role_arn = "` + sim.RoleARN + `"`
	BlobWrite    = `storage_container = [{ url = "mine.blob.core.windows.net/data", write = true }]`
	Thing        = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Test/things/one"
	ByID         = `resource_id = "` + Thing + `"; api_version = "1"; `
	Subnet       = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/one"
	BalancedURL  = `http = [{ url = "https://management.azure.com/health" }]; `
	ShortTimeout = `stable_for = "0s"; timeouts = { create = "2s" }; `
)

// The replies of a health check.
var (
	Healthy   = sim.Text(200, "up")
	Unhealthy = sim.Text(503, "starting")
)

// Routes holds the replies of each route, in order.
type Routes = map[string][]sim.Reply
