package sim_test

import (
	"errors"
	"testing"

	sdk "github.com/databricks/databricks-sdk-go"
	"github.com/databricks/databricks-sdk-go/apierr"
	"github.com/databricks/databricks-sdk-go/service/catalog"
	"github.com/databricks/databricks-sdk-go/service/compute"
	"github.com/databricks/databricks-sdk-go/service/files"
	"github.com/databricks/databricks-sdk-go/service/iam"
	"github.com/databricks/databricks-sdk-go/service/jobs"
	"github.com/databricks/databricks-sdk-go/service/sql"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// These tests drive the simulator with the vendor's own clients, which know the real paths and shapes.
func typedClient(t *testing.T, ws *sim.Workspace, secret string) *sdk.WorkspaceClient {
	t.Helper()
	return must(sdk.NewWorkspaceClient(&sdk.Config{
		Host: ws.URL, AuthType: "oauth-m2m", ClientID: sim.ClientID, ClientSecret: secret,
		HTTPTransport: testenv.Transport(), RateLimitPerSecond: 1000,
	}))(t)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestTheSDKReadsTheWorkspace(t *testing.T) {
	w, ctx := typedClient(t, testenv.Workspace(t), sim.ClientSecret), t.Context()

	testenv.Equal(t, must(w.CurrentUser.Me(ctx, iam.MeRequest{}))(t).UserName, sim.UserName)
	testenv.Equal(t, must(w.Clusters.SelectSparkVersion(ctx,
		compute.SparkVersionRequest{Latest: true, LongTermSupport: true, Scala: "2.13"}))(t), "17.3.x-scala2.13")
	testenv.Equal(t, must(w.Clusters.SelectNodeType(ctx, compute.NodeTypeRequest{LocalDisk: true}))(t), "small-disk")
	testenv.Equal(t, must(w.Workspace.GetStatusByPath(ctx, "/"))(t).ObjectType, "DIRECTORY")
	testenv.Equal(t, must(w.Metastores.Current(ctx))(t).MetastoreId, sim.MetastoreID)
	testenv.Equal(t, must(w.Metastores.Summary(ctx))(t).MetastoreId, sim.MetastoreID)
	testenv.Equal(t, must(w.Catalogs.ListAll(ctx, catalog.ListCatalogsRequest{}))(t)[0].Name, "main")
	testenv.Equal(t, 0, len(must(w.Clusters.ListAll(ctx, compute.ListClustersRequest{}))(t))+
		len(must(w.InstancePools.ListAll(ctx))(t))+
		len(must(w.Jobs.ListAll(ctx, jobs.ListJobsRequest{}))(t))+
		len(must(w.Warehouses.ListAll(ctx, sql.ListWarehousesRequest{}))(t))+
		len(must(w.Secrets.ListScopesAll(ctx))(t))+
		len(must(w.Dbfs.ListAll(ctx, files.ListDbfsRequest{Path: "/"}))(t))+
		len(must(w.GlobalInitScripts.ListAll(ctx))(t))+
		len(must(w.StorageCredentials.ListAll(ctx, catalog.ListStorageCredentialsRequest{}))(t))+
		len(must(w.ExternalLocations.ListAll(ctx, catalog.ListExternalLocationsRequest{}))(t)))
}

func TestTheSDKReadsTheScriptedFaults(t *testing.T) {
	ws := testenv.Workspace(t)
	w := typedClient(t, ws, sim.ClientSecret)

	ws.Script("/api/", sim.Times(1, sim.NoWorkers), sim.Times(1, sim.Unavailable))
	must(w.Clusters.ListNodeTypes(t.Context()))(t)
	testenv.Equal(t, ws.Count("/api/"), 3) // It took both for transient.

	ws.Script("/api/", sim.Always(sim.APIError(403, "PERMISSION_DENIED", "User not authorized")))
	if _, err := w.Clusters.ListNodeTypes(t.Context()); !errors.Is(err, apierr.ErrPermissionDenied) {
		t.Errorf("got %v, want a denial", err)
	}
	_, err := typedClient(t, ws, "wrong").Clusters.ListNodeTypes(t.Context())
	testenv.Contains(t, err.Error(), "invalid_client")
}
