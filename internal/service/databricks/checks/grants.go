package checks

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// Grant is privileges that a principal must hold on an object.
type Grant struct {
	On Securable
	// Principal is empty for the caller.
	Principal  string
	Privileges []Privilege
}

// withUsage adds USE_CATALOG and USE_SCHEMA, without which the privileges on a catalog's contents do nothing.
func (g Grant) withUsage() []Grant {
	if !slices.ContainsFunc(g.Privileges, func(p Privilege) bool { return p != "BROWSE" && !g.On.Type.parentsOwnerHas(p) }) {
		return []Grant{g}
	}
	all := []Grant{g}
	for _, object := range g.On.lineage() {
		switch use := privilegeModels[object.Type].use; {
		case use == "":
		case object != g.On:
			all = append(all, Grant{object, g.Principal, []Privilege{use}})
		case !slices.Contains(g.Privileges, use):
			all[0].Privileges = append(slices.Clone(g.Privileges), use)
		}
	}
	return all
}

// Grant is the probe that passes when the principal can use the privileges, by a grant or as an owner.
func (w Workspace) Grant(grant Grant, directory *Directory) wait.Probe {
	return func(ctx context.Context) (seen wait.Observation) {
		if grant.On.Type == OnMetastore {
			// Privileges on any other metastore are of no use in this workspace.
			if seen, _ = w.metastoreAt(ctx, metastoreSummary, grant.On.Name); seen.Verdict != wait.Ready {
				return seen.Preliminary("metastore")
			}
		}
		who, failure := directory.identify(ctx, w, grant.Principal)
		if failure != nil {
			return *failure
		}
		for _, needed := range grant.withUsage() {
			if seen = w.holds(ctx, who, needed); seen.Verdict != wait.Ready {
				break
			}
		}
		return seen
	}
}

type effectivePage struct {
	databricks.Paged
	Assignments []struct {
		Principal  string
		Privileges []struct{ Privilege Privilege }
	} `json:"privilege_assignments"`
}

func (w Workspace) holds(ctx context.Context, who grantee, grant Grant) wait.Observation {
	on, missing := grant.On, slices.Clone(grant.Privileges)
	// Asked about one principal, Unity Catalog gives the rows of its groups too. SCIM can know of a membership sooner.
	list := databricks.Get(unityCatalog+"/effective-permissions/"+string(on.Type)+"/"+url.PathEscape(on.Name),
		url.Values{"principal": {who.name}, "max_results": {"0"}}).Expecting(databricks.ListOf("privilege_assignments"))
	got := databricks.EachPage(ctx, w.Session, list, func(page effectivePage) {
		for _, row := range page.Assignments {
			who.knownGroups = append(who.knownGroups, row.Principal)
			for _, held := range row.Privileges {
				missing = slices.DeleteFunc(missing, func(p Privilege) bool {
					return p == held.Privilege || (held.Privilege == AllPrivileges && on.Type.inAllPrivileges(p))
				})
			}
		}
	})
	if !got.OK() {
		return explainRefusal(got, on)
	}

	var owners []string
	has := on.Type.ownerHas
	for _, object := range on.lineage() {
		if !slices.ContainsFunc(missing, has) {
			break
		}
		owner, isOwner, failure := w.ownedBy(ctx, object, who)
		if failure != nil {
			return *failure
		}
		if isOwner {
			missing = slices.DeleteFunc(missing, has)
		} else {
			owners = append(owners, owner)
		}
		has = on.Type.parentsOwnerHas
	}
	if len(missing) == 0 {
		return got.Observation
	}
	seen := got.Pending("no "+strings.Join(missing, ", ")+" on "+on.String(), missingHint(grant, missing, owners)).Observation
	seen.Detail = "for " + who.name
	return seen
}

// ownedBy gives no owner if the caller may not see the object.
func (w Workspace) ownedBy(ctx context.Context, object Securable, who grantee) (string, bool, *wait.Observation) {
	path := unityCatalog + "/metastore_summary"
	if object.Type != OnMetastore {
		path = unityCatalog + "/" + privilegeModels[object.Type].collection + "/" + url.PathEscape(object.Name)
	}
	var info struct{ Owner string }
	got := w.Do(ctx, databricks.Get(path, nil).Expecting(databricks.ObjectWith("owner", "name", "metastore_id")), &info)
	if !got.OK() && got.Cause != databricks.CauseAccess {
		return "", false, got.InStep("owner")
	}
	if info.Owner == "" {
		return "", false, nil
	}
	isOwner, failure := who.actsAs(ctx, w, info.Owner)
	return info.Owner, isOwner, failure
}

var unknownPrincipal = databricks.AnyOf("PRINCIPAL_DOES_NOT_EXIST", "Could not find principal")

func explainRefusal(got databricks.Response, on Securable) wait.Observation {
	switch {
	case got.ErrorMatches(unknownPrincipal):
		got.Doubt(databricks.AccessGrace, "Unity Catalog does not know the principal. Give a user's name, "+
			"a service principal's application id, or the name of a group in the account.")
	case got.Cause == databricks.CauseAccess && databricks.IsOwnReply(got.Reply):
		got.Hint = message.Join(message.Format("The caller cannot read the grants on %s. It may have no access to that yet. "+
			"To see another principal's grants, it must be an owner or a metastore admin, or have MANAGE.", on), got.Hint)
	}
	return got.Observation
}

// missingHint takes the owners, who need no grant. An owner that the caller cannot see is an empty string.
func missingHint(grant Grant, missing []Privilege, owners []string) message.Text {
	hint, kind := message.Text("Check that the gate depends on the grant, and on the principal's group memberships."), grant.On.Type
	if use := privilegeModels[kind].use; slices.Contains(missing, use) {
		hint = message.Join(hint, message.Format("Any work in a %s needs %s.", kind, use))
	}
	if i := slices.IndexFunc(missing, func(p Privilege) bool { return !kind.inAllPrivileges(p) }); i >= 0 &&
		kind != OnMetastore && missing[i] != AllPrivileges {
		hint = message.Join(hint, message.Format("ALL_PRIVILEGES does not count as %s.", missing[i]))
	}
	if privilegeModels[kind].form != "" && !slices.ContainsFunc(missing, kind.parentsOwnerHas) {
		hint = message.Join(hint, "Ownership is not inherited: a parent's owner or a metastore admin needs a grant too.")
	}
	switch {
	case len(owners) == 0:
		return hint
	case owners[0] == "":
		return message.Join(hint, "An owner would pass, but the caller cannot see who that is.")
	}
	return message.Join(hint, message.Format("The owner is %q. If that is a group, the gate sees only the memberships "+
		"that the workspace shows the caller: to get past one that it cannot see, name the group in ${grant.principal}.", owners[0]))
}
