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

// requirement is one of the grants that an action needs.
type requirement struct {
	Grant
	// orManage says that MANAGE on the object does as well.
	orManage bool
}

// requirements adds the privileges without which the wanted ones do nothing.
func (g Grant) requirements() []requirement {
	own := slices.Clone(g.Privileges)
	need := func(p Privilege) {
		if p != "" && !slices.Contains(own, p) {
			own = append(own, p)
		}
	}
	for _, p := range g.Privileges {
		need(companions[p])
	}
	works := slices.ContainsFunc(own, func(p Privilege) bool { return p != "BROWSE" && !g.On.Type.parentsOwnerHas(p) })
	if works {
		need(privilegeModels[g.On.Type].use)
	}
	all := []requirement{{Grant: Grant{g.On, g.Principal, own}}}
	for _, parent := range g.On.lineage()[1:] {
		switch use := privilegeModels[parent.Type].use; {
		case use != "" && (works || slices.Contains(own, manage)):
			all = append(all, requirement{Grant{parent, g.Principal, []Privilege{use}}, !works})
		case g.On.Type == OnStorageCredential && slices.Contains(own, createLocation):
			all = append(all, requirement{Grant: Grant{parent, g.Principal, []Privilege{createLocation}}})
		}
	}
	return all
}

// Grant is the probe that passes when the principal can use the privileges, by a grant or as an owner.
func (w Workspace) Grant(grant Grant, directory *Directory) wait.Probe {
	requirements := grant.requirements()
	return func(ctx context.Context) (seen wait.Observation) {
		who, failure := directory.identify(ctx, w, grant.Principal)
		if failure != nil {
			return *failure
		}
		for _, needed := range requirements {
			if seen = w.meets(ctx, who, needed); seen.Verdict != wait.Ready {
				break
			}
		}
		return seen
	}
}

func (w Workspace) meets(ctx context.Context, who grantee, needed requirement) (seen wait.Observation) {
	if needed.On.Type == OnMetastore {
		// Privileges on any other metastore are of no use in this workspace.
		if seen, needed.On.Name = w.metastoreAt(ctx, metastoreSummary, needed.On.Name); seen.Verdict != wait.Ready {
			return seen.Preliminary("metastore")
		}
	}
	if seen = w.holds(ctx, who, needed.Grant); seen.Verdict != wait.Ready && needed.orManage {
		if manages := w.holds(ctx, who, Grant{needed.On, needed.Principal, []Privilege{manage}}); manages.Verdict == wait.Ready {
			return manages
		}
	}
	return seen
}

func (w Workspace) holds(ctx context.Context, who grantee, grant Grant) wait.Observation {
	on, missing := grant.On, slices.Clone(grant.Privileges)
	rows, got := w.effectiveRows(ctx, on, who.name)
	if !got.OK() {
		return explainRefusal(got, on)
	}
	rows, failure := who.ownRows(ctx, w, on, rows)
	if failure != nil {
		return *failure
	}
	for _, row := range rows {
		who.knownGroups = append(who.knownGroups, row.Principal)
		for _, held := range row.Privileges {
			missing = slices.DeleteFunc(missing, func(p Privilege) bool {
				return p == held.Privilege || (held.Privilege == AllPrivileges && on.Type.inAllPrivileges(p))
			})
		}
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
	case got.Cause == databricks.CauseAccess && got.Verdict != wait.Failed && databricks.IsOwnReply(got.Reply):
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
	for _, p := range grant.Privileges {
		if companion := companions[p]; slices.Contains(missing, companion) {
			hint = message.Join(hint, message.Format("%s needs %s too.", p, companion))
		}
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
