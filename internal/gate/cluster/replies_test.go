package cluster_test

import (
	"fmt"
	"testing"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/cluster"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func clusterState(t *testing.T, created gatetest.Ending) *gate.Config {
	state := gatetest.Read(t, cluster.Definition, gatetest.Host)
	state.Results = created.Results
	return state
}

func TestStartsAndCommandsThatFail(t *testing.T) {
	const stockOut, denied = "CLOUD_PROVIDER_RESOURCE_STOCKOUT CLOUD_FAILURE", "AWS_AUTHORIZATION_FAILURE CLIENT_ERROR"
	for name, c := range map[string]struct {
		reasons            []string
		command, arguments string
		restarts, commands int
		complaint          []string
	}{
		"stock-outs pass": {reasons: []string{stockOut, stockOut, stockOut, "AWS_REQUEST_LIMIT_EXCEEDED"},
			restarts: 4, commands: 1},
		"a denial, a few times": {reasons: []string{denied, denied, denied}, restarts: 2,
			complaint: []string{"AWS_AUTHORIZATION_FAILURE", "pass the instance profile"}},
		"an init script": {reasons: []string{"GLOBAL_INIT_SCRIPT_FAILURE"},
			complaint: []string{"TERMINATED GLOBAL_INIT_SCRIPT_FAILURE", "databricks_error_message: the cloud's words",
				"An init script failed", "tainted"}},
		"misconfiguration": {reasons: []string{"BOOTSTRAP_TIMEOUT_DUE_TO_MISCONFIG"},
			complaint: []string{"cloud setup is wrong"}},
		"an unknown mistake": {reasons: []string{"NEW_CODE CLIENT_ERROR"}, complaint: []string{"NEW_CODE"}},
		"states retries it": {reasons: []string{"NEW_CODE CLIENT_ERROR"},
			arguments: `states = { pending = ["new_code"] }`, restarts: 1, commands: 1},
		"states fails early": {arguments: `states = { failed = ["PENDING"] }`,
			complaint: []string{`the cluster is "PENDING"`}},
		"a command that errs": {command: "Driver is down", commands: 3,
			complaint: []string{"listing the mounts failed: Driver is down"}},
		"the shared mode": {arguments: `data_security_mode = "USER_ISOLATION"`, commands: 1,
			complaint: []string{"not whitelisted", "SINGLE_USER"}},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			ws := cloud.Workspace
			ws.FailStarts(c.reasons...)
			ws.FailCommands(c.command)
			ended := cloud.Wait(t, cluster.Definition, gatetest.Host+c.arguments)
			ended.FailsIf(c.complaint)
			testenv.Equal(t, ws.Count("/clusters/start"), c.restarts)
			testenv.Equal(t, ws.Count("/commands/execute"), c.commands)
			testenv.Equal(t, ws.Count("/contexts/destroy"), c.commands)
			destroy(t, cloud, clusterState(t, ended))
			testenv.Equal(t, len(ws.Clusters()), 0) // The id reached the results, so the destroy found it.
		})
	}
}

func TestALostCreateLeaksNothing(t *testing.T) {
	emptyList := sim.Text(200, "{}")
	for name, c := range map[string]struct {
		create  sim.Reply
		list    sim.Step
		creates int
	}{
		"a lost reply":        {sim.After(sim.Reset), sim.Times(2, emptyList), 1},
		"a 500 that worked":   {sim.After(sim.Text(500, "")), sim.Times(9, sim.Unavailable), 1},
		"a reply with no id":  {sim.After(emptyList), sim.Times(1, nil), 1},
		"a 500 that did not":  {sim.Text(500, ""), sim.Times(1, nil), 2},
		"a list that lags on": {sim.After(sim.Reset), sim.Times(10, emptyList), 2},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			ws := cloud.Workspace
			for range 45 {
				ws.AddCluster(sim.Cluster{State: "RUNNING"})
			}
			ws.Script("/clusters/create", sim.Times(1, c.create))
			ws.Script("/clusters/list$", c.list)
			ended := cloud.Wait(t, cluster.Definition,
				gatetest.Host+`polling = { min_interval = "10ms", max_interval = "20ms" }`).Opens()
			testenv.Equal(t, len(ws.Clusters()), 46)
			destroy(t, cloud, clusterState(t, ended))
			testenv.Equal(t, ws.Count("/clusters/create"), c.creates)
			testenv.Equal(t, len(ws.Clusters()), 45)
		})
	}
}

func TestEachWordForALostClusterMakesItGone(t *testing.T) {
	for name, reply := range map[string]sim.Reply{
		"deleted": sim.Deleted,
		"purged":  sim.Purged,
		"404":     sim.APIError(404, "NOT_FOUND", "No such cluster."),
		"by code": sim.APIError(400, "RESOURCE_DOES_NOT_EXIST", "No."),
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			created := cloud.Wait(t, cluster.Definition, gatetest.Host).Opens()
			cloud.Workspace.Lose(created.Result("cluster_id"), reply)
			outcome, gone := cluster.Refresh(t.Context(), cloud.Environment(t), clusterState(t, created))
			if !gone {
				t.Errorf("the cluster was kept: %v", outcome.Warnings)
			}
			testenv.Contains(t, fmt.Sprint(outcome.Warnings), "The mount cluster is gone")
		})
	}
}
