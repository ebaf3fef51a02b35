package checks_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/databricks/databricks-sdk-go/service/apps"
	"github.com/databricks/databricks-sdk-go/service/serving"
	"github.com/databricks/databricks-sdk-go/service/sql"

	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

const reason = "the service's own reason"

type verdicts = map[string]wait.Verdict

// judgeEnum puts each word of one of the SDK's enums in a reply made of the SDK's types, and then an unknown word and none.
func judgeEnum[T ~string, R any](t *testing.T, ws *sim.Workspace, probe wait.Probe, words []T, reply func(T) R, want verdicts) {
	t.Helper()
	for _, word := range append(words, "A_NEW_WORD", "") {
		verdict, decided := want[string(word)]
		known := word != "A_NEW_WORD" && word != ""
		if known && !decided {
			t.Errorf("the SDK's %T %s has no verdict", word, word)
		}
		body, err := json.Marshal(reply(word))
		testenv.NoError(t, err)
		ws.Script("", sim.Always(sim.Text(200, string(body))))
		seen := probe(t.Context())
		if seen.Verdict != verdict || strings.Contains(seen.State, reason) || (known && strings.Contains(seen.State, "unknown")) ||
			(verdict != wait.Ready && !strings.Contains(seen.Detail, reason)) ||
			(verdict == wait.Doubtful && (seen.Hint == "" || seen.Grace == 0)) {
			t.Errorf("%s: verdict %d, want %d: %s", body, seen.Verdict, verdict, dbtest.Text(seen))
		}
	}
}

func TestEveryStateOfAWarehouse(t *testing.T) {
	ws := testenv.Workspace(t)
	probe := workspaceAt(t, ws.URL).Warehouse("w")
	judgeEnum(t, ws, probe, new(sql.State).Values(), func(state sql.State) sql.GetWarehouseResponse {
		return sql.GetWarehouseResponse{Id: "w", State: state, Health: &sql.EndpointHealth{Summary: reason}}
	}, verdicts{"RUNNING": wait.Ready, "STARTING": wait.Pending, "STOPPING": wait.Doubtful, "STOPPED": wait.Doubtful,
		"DELETING": wait.Failed, "DELETED": wait.Failed})
	judgeEnum(t, ws, probe, new(sql.Status).Values(), func(status sql.Status) sql.GetWarehouseResponse {
		return sql.GetWarehouseResponse{Id: "w", State: sql.StateRunning, Health: &sql.EndpointHealth{Status: status,
			FailureReason: &sql.TerminationReason{Parameters: map[string]string{"azure_error_message": reason}}}}
	}, verdicts{"HEALTHY": wait.Ready, "DEGRADED": wait.Ready, "FAILED": wait.Doubtful, "": wait.Ready})
}

func TestEveryStateOfAnApp(t *testing.T) {
	ws := testenv.Workspace(t)
	probe := workspaceAt(t, ws.URL).App("a")
	deployment := func(state apps.AppDeploymentState) *apps.AppDeployment {
		return &apps.AppDeployment{Status: &apps.AppDeploymentStatus{State: state, Message: reason}}
	}
	app := func(compute apps.ComputeState, state apps.ApplicationState, active, pending *apps.AppDeployment) apps.App {
		return apps.App{Name: "a", ComputeStatus: &apps.ComputeStatus{State: compute, Message: reason},
			AppStatus: &apps.ApplicationStatus{State: state, Message: reason}, ActiveDeployment: active, PendingDeployment: pending}
	}
	judgeEnum(t, ws, probe, new(apps.ComputeState).Values(),
		func(state apps.ComputeState) apps.App { return app(state, "RUNNING", deployment("SUCCEEDED"), nil) },
		verdicts{"ACTIVE": wait.Ready, "STARTING": wait.Pending, "UPDATING": wait.Pending, "STOPPING": wait.Doubtful,
			"STOPPED": wait.Doubtful, "DELETING": wait.Doubtful, "ERROR": wait.Doubtful})
	judgeEnum(t, ws, probe, new(apps.ApplicationState).Values(),
		func(state apps.ApplicationState) apps.App { return app("ACTIVE", state, deployment("SUCCEEDED"), nil) },
		verdicts{"RUNNING": wait.Ready, "DEPLOYING": wait.Pending, "UNAVAILABLE": wait.Pending, "CRASHED": wait.Doubtful})
	deployments := verdicts{"SUCCEEDED": wait.Ready, "IN_PROGRESS": wait.Pending, "FAILED": wait.Doubtful,
		string(apps.AppDeploymentStateCancelled): wait.Doubtful}
	judgeEnum(t, ws, probe, new(apps.AppDeploymentState).Values(),
		func(state apps.AppDeploymentState) apps.App { return app("ACTIVE", "RUNNING", deployment(state), nil) }, deployments)
	judgeEnum(t, ws, probe, new(apps.AppDeploymentState).Values(), func(state apps.AppDeploymentState) apps.App {
		return app("ACTIVE", "RUNNING", deployment("SUCCEEDED"), deployment(state))
	}, deployments)
}

func TestEveryStateOfAServingEndpoint(t *testing.T) {
	type endpoint = serving.ServingEndpointDetailed
	ws := testenv.Workspace(t)
	probe := workspaceAt(t, ws.URL).ServingEndpoint("e")
	entities := func(state serving.ServedModelStateDeployment) []serving.ServedEntityOutput {
		return []serving.ServedEntityOutput{
			{Name: "m", State: &serving.ServedModelState{Deployment: state, DeploymentStateMessage: reason}},
			{Name: "n", State: &serving.ServedModelState{Deployment: "DEPLOYMENT_FAILED", DeploymentStateMessage: reason}},
		}
	}
	settled := func(ready serving.EndpointStateReady, model serving.ServedModelStateDeployment) endpoint {
		return endpoint{Name: "e", State: &serving.EndpointState{Ready: ready, ConfigUpdate: "NOT_UPDATING"},
			Config: &serving.EndpointCoreConfigOutput{ServedEntities: entities(model)}}
	}
	judgeEnum(t, ws, probe, new(serving.EndpointStateConfigUpdate).Values(), func(update serving.EndpointStateConfigUpdate) endpoint {
		return endpoint{Name: "e", State: &serving.EndpointState{Ready: "READY", ConfigUpdate: update},
			PendingConfig: &serving.EndpointPendingConfig{ServedEntities: entities("DEPLOYMENT_ABORTED")}}
	}, verdicts{"NOT_UPDATING": wait.Ready, "IN_PROGRESS": wait.Pending, "UPDATE_FAILED": wait.Doubtful,
		"UPDATE_CANCELED": wait.Doubtful})
	judgeEnum(t, ws, probe, new(serving.EndpointStateReady).Values(),
		func(ready serving.EndpointStateReady) endpoint { return settled(ready, "DEPLOYMENT_READY") },
		verdicts{"READY": wait.Doubtful, "NOT_READY": wait.Doubtful}) // The other model has failed.
	judgeEnum(t, ws, probe, new(serving.ServedModelStateDeployment).Values(), func(model serving.ServedModelStateDeployment) endpoint {
		alone := settled("READY", model)
		alone.Config.ServedEntities = alone.Config.ServedEntities[:1]
		return alone
	}, verdicts{"DEPLOYMENT_CREATING": wait.Pending, "DEPLOYMENT_RECOVERING": wait.Pending, "DEPLOYMENT_READY": wait.Ready,
		"DEPLOYMENT_FAILED": wait.Doubtful, "DEPLOYMENT_ABORTED": wait.Doubtful, "A_NEW_WORD": wait.Ready, "": wait.Ready})
	judgeEnum(t, ws, probe, new(serving.ServedModelStateDeployment).Values(),
		func(model serving.ServedModelStateDeployment) endpoint { return settled("NOT_READY", model) },
		verdicts{"DEPLOYMENT_CREATING": wait.Pending, "DEPLOYMENT_RECOVERING": wait.Pending, "DEPLOYMENT_READY": wait.Doubtful,
			"DEPLOYMENT_FAILED": wait.Doubtful, "DEPLOYMENT_ABORTED": wait.Doubtful, "A_NEW_WORD": wait.Doubtful, "": wait.Doubtful})
}

func TestARunningCheckAsksForOneNameAndPassesOnNoOther(t *testing.T) {
	ws := testenv.Workspace(t)
	w := workspaceAt(t, ws.URL)
	for path, probe := range map[string]func(string) wait.Probe{
		"sql/warehouses": w.Warehouse, "apps": w.App, "serving-endpoints": w.ServingEndpoint,
	} {
		dbtest.WantVerdict(t, probe("../a b?c#d%2F")(t.Context()), wait.Doubtful, "Check its name")
		testenv.Equal(t, ws.Requests(path)[0].URL.RequestURI(), "/api/2.0/"+path+"/..%2Fa%20b%3Fc%23d%252F")
	}
	for _, body := range []string{`{}`, `{"state":"RUNNING"}`, `{"id":"other","state":"RUNNING"}`} {
		ws.Script("", sim.Always(sim.Text(200, body)))
		dbtest.WantVerdict(t, w.Warehouse("w")(t.Context()), wait.Doubtful, "another shape")
	}
}
