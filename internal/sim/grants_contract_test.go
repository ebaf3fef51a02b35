package sim_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/databricks/databricks-sdk-go/apierr"
	"github.com/databricks/databricks-sdk-go/service/catalog"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestTheSDKReadsGrantsAndOwners(t *testing.T) {
	ws := testenv.Workspace(t)
	w, ctx := typedClient(t, ws, sim.ClientSecret), t.Context()
	for _, object := range []string{"metastore " + sim.MetastoreID, "catalog c", "schema c.s", "table c.s.t", "volume c.s.v",
		"external_location l", "storage_credential k"} {
		ws.SetOwner(object, object[:2])
	}
	testenv.Equal(t, strings.Join([]string{
		must(w.Metastores.Summary(ctx))(t).Owner, must(w.Catalogs.GetByName(ctx, "c"))(t).Owner,
		must(w.Schemas.GetByFullName(ctx, "c.s"))(t).Owner, must(w.Tables.GetByFullName(ctx, "c.s.t"))(t).Owner,
		must(w.Volumes.ReadByName(ctx, "c.s.v"))(t).Owner, must(w.ExternalLocations.GetByName(ctx, "l"))(t).Owner,
		must(w.StorageCredentials.GetByName(ctx, "k"))(t).Owner,
	}, " "), "me ca sc ta vo ex st")

	ws.AddMember("readers", "ann")
	ws.Grant("catalog c", "readers", "SELECT")
	ws.Grant("table c.s.t", "ann", "MODIFY")
	ws.Grant("table c.s.t", "bob", "MANAGE")
	request := catalog.GetEffectiveRequest{SecurableType: "table", FullName: "c.s.t", Principal: "ann",
		ForceSendFields: []string{"MaxResults"}}
	var rows []string
	for more := true; more; more = request.PageToken != "" {
		page := must(w.Grants.GetEffective(ctx, request))(t)
		for _, row := range page.PrivilegeAssignments {
			held := row.Privileges[0]
			rows = append(rows, fmt.Sprintf("%s:%s:%s:%s", row.Principal, held.Privilege, held.InheritedFromType, held.InheritedFromName))
		}
		request.PageToken = page.NextPageToken
	}
	testenv.Equal(t, strings.Join(rows, " "), "readers:SELECT:CATALOG:c ann:MODIFY::")

	request.FullName = "c.s.absent"
	if _, err := w.Grants.GetEffective(ctx, request); !errors.Is(err, apierr.ErrNotFound) {
		t.Errorf("got %v, want not found", err)
	}
}
