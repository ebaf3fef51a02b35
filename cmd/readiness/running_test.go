package main

import (
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestTheCommandWaitsForWhatRuns(t *testing.T) {
	ws := testenv.Workspace(t)
	ws.Script("/warehouses/", sim.Times(2, sim.Text(200, `{"id":"`+sim.WarehouseID+`","state":"STARTING"}`)))
	_, stderr := waitFor(t, 0, "workspace", "--host", ws.URL, "--warehouses", sim.WarehouseID, "--apps", sim.AppName,
		"--serving-endpoints", sim.ServingEndpointName, "--token-file", testenv.File(t, "token", sim.Token),
		"--ca-file", testenv.RootFile, "--stable-for", "0s", "--polling", `max_interval = "10ms"`)
	testenv.Contains(t, stderr, "the warehouse is STARTING", "app[dashboard]", "serving_endpoint[churn-model]", "Ready after")
}
