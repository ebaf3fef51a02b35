package checks

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// grantRow is what one principal holds on an object.
type grantRow struct {
	Principal  string
	Privileges []struct{ Privilege Privilege }
}

type effectivePage struct {
	databricks.Paged
	Rows []grantRow `json:"privilege_assignments"`
}

func (w Workspace) effectiveRows(ctx context.Context, on Securable, principal string) (rows []grantRow, got databricks.Response) {
	list := databricks.Get(unityCatalog+"/effective-permissions/"+string(on.Type)+"/"+url.PathEscape(on.Name),
		url.Values{"principal": {principal}, "max_results": {"0"}}).Expecting(databricks.ListOf("privilege_assignments"))
	got = databricks.EachPage(ctx, w.Session, list, func(page effectivePage) { rows = append(rows, page.Rows...) })
	return rows, got
}

// ownRows keeps the rows of the grantee and its groups. If the server filters by principal, that is all of them,
// and its word is better than SCIM's, which misses some memberships and knows of others too soon.
func (g grantee) ownRows(ctx context.Context, w Workspace, on Securable, rows []grantRow) ([]grantRow, *wait.Observation) {
	if !namesAnother(rows, g.name) {
		return rows, nil
	}
	if filters, failure := g.directory.serverFilters(ctx, w, on); filters || failure != nil {
		return rows, failure
	}
	var own []grantRow
	for _, row := range rows {
		isOwn, failure := g.actsAs(ctx, w, row.Principal)
		if failure != nil {
			return nil, failure
		}
		if isOwn {
			own = append(own, row)
		}
	}
	return own, nil
}

func namesAnother(rows []grantRow, principal string) bool {
	return slices.ContainsFunc(rows, func(row grantRow) bool {
		return !strings.EqualFold(row.Principal, principal) && !strings.EqualFold(row.Principal, "account users")
	})
}

// serverFilters asks about a principal that does not exist. A refusal shows that the server read the name.
func (d *Directory) serverFilters(ctx context.Context, w Workspace, on Securable) (bool, *wait.Observation) {
	if d.filters.Load() {
		return true, nil
	}
	nobody := canary.AbsentName()
	rows, got := w.effectiveRows(ctx, on, nobody)
	switch {
	case got.OK() && namesAnother(rows, nobody):
		return false, nil
	case !got.OK() && (got.Verdict == wait.Pending || got.Reply.Status/100 != 4):
		return false, got.InStep("filter")
	}
	d.filters.Store(true)
	return true, nil
}
