package sim_test

import (
	"errors"
	"testing"

	"github.com/databricks/databricks-sdk-go/apierr"
	"github.com/databricks/databricks-sdk-go/service/apps"
	"github.com/databricks/databricks-sdk-go/service/serving"
	"github.com/databricks/databricks-sdk-go/service/sql"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestTheSDKReadsWhatIsRunning(t *testing.T) {
	w, ctx := typedClient(t, testenv.Workspace(t), sim.ClientSecret), t.Context()

	warehouse := must(w.Warehouses.GetById(ctx, sim.WarehouseID))(t)
	testenv.Equal(t, warehouse.Id, sim.WarehouseID)
	testenv.Equal(t, warehouse.State, sql.StateRunning)
	testenv.Equal(t, warehouse.Health.Status, sql.StatusHealthy)

	app := must(w.Apps.GetByName(ctx, sim.AppName))(t)
	testenv.Equal(t, app.Name, sim.AppName)
	testenv.Equal(t, app.ComputeStatus.State, apps.ComputeStateActive)
	testenv.Equal(t, app.AppStatus.State, apps.ApplicationStateRunning)
	testenv.Equal(t, app.ActiveDeployment.Status.State, apps.AppDeploymentStateSucceeded)

	endpoint := must(w.ServingEndpoints.GetByName(ctx, sim.ServingEndpointName))(t)
	testenv.Equal(t, endpoint.Name, sim.ServingEndpointName)
	testenv.Equal(t, endpoint.State.Ready, serving.EndpointStateReadyReady)
	testenv.Equal(t, endpoint.State.ConfigUpdate, serving.EndpointStateConfigUpdateNotUpdating)
	testenv.Equal(t, endpoint.Config.ServedEntities[0].State.Deployment, serving.ServedModelStateDeploymentDeploymentReady)

	if _, err := w.Apps.GetByName(ctx, "other"); !errors.Is(err, apierr.ErrNotFound) {
		t.Errorf("got %v, want not found", err)
	}
}
