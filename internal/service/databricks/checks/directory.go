package checks

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// membershipAge is how long SCIM's word on a principal's groups is kept.
const membershipAge = 30 * time.Second

// Directory remembers who the caller is, and who is in which group. A wait's grant checks share one, to spare SCIM's quota.
type Directory struct {
	// filters says that Unity Catalog has been seen to filter grants by principal.
	filters atomic.Bool
	// turn guards the rest. It is held during calls, so that checks do not repeat each other's.
	turn        *semaphore.Weighted
	caller      string
	memberships map[string]membership
}

type membership struct {
	groups []string
	read   time.Time
}

// NewDirectory makes no request.
func NewDirectory() *Directory {
	return &Directory{turn: semaphore.NewWeighted(1), memberships: map[string]membership{}}
}

// grantee is a principal, under the name that Unity Catalog has for it.
type grantee struct {
	name      string
	isCaller  bool
	directory *Directory
	// knownGroups are those that Unity Catalog itself has shown it to be in.
	knownGroups []string
}

// scimMember is a user, a service principal or a group.
type scimMember struct {
	UserName, DisplayName string
	Groups                []struct{ Display string }
	Meta                  match
}

func scimQueued() *wait.Observation {
	return new(observe.Queued("SCIM calls are paced, since Databricks limits their rate. Raise ${polling.attempt_timeout}."))
}

// identify takes an empty name for the caller's.
func (d *Directory) identify(ctx context.Context, w Workspace, name string) (grantee, *wait.Observation) {
	if name != "" {
		return grantee{name: name, directory: d}, nil
	}
	if d.turn.Acquire(ctx, 1) != nil {
		return grantee{}, scimQueued()
	}
	defer d.turn.Release(1)
	if d.caller == "" {
		me, failure := w.me(ctx)
		if failure != nil {
			return grantee{}, failure
		}
		d.caller = me.UserName
	}
	return grantee{name: d.caller, isCaller: true, directory: d}, nil
}

func (w Workspace) me(ctx context.Context) (me scimMember, failure *wait.Observation) {
	if w.AwaitSCIMQuota(ctx) != nil {
		return me, scimQueued()
	}
	got := w.Do(ctx, databricks.CurrentUser, &me)
	if got.OK() && me.UserName == "" {
		got = got.Pending("HTTP 200 with no userName", "The workspace does not name the caller. Set ${grant.principal}.")
	}
	if !got.OK() {
		return me, got.InStep("caller")
	}
	return me, nil
}

// actsAs says whether the owner is the grantee, or one of its groups.
func (g grantee) actsAs(ctx context.Context, w Workspace, owner string) (bool, *wait.Observation) {
	isOwner := func(name string) bool { return strings.EqualFold(name, owner) }
	if isOwner(g.name) || isOwner("account users") || slices.ContainsFunc(g.knownGroups, isOwner) {
		return true, nil
	}
	groups, failure := g.groups(ctx, w)
	// Unity Catalog has its own name for a workspace's admins. An owner called admins or users is some group of the account.
	if strings.HasPrefix(owner, "_workspace_admins_") && strings.HasSuffix(owner, "_"+w.ReportedID()) {
		return slices.Contains(groups, "admins"), failure
	}
	return !isOwner("admins") && !isOwner("users") && slices.ContainsFunc(groups, isOwner), failure
}

func (g grantee) groups(ctx context.Context, w Workspace) ([]string, *wait.Observation) {
	d := g.directory
	if d.turn.Acquire(ctx, 1) != nil {
		return nil, scimQueued()
	}
	defer d.turn.Release(1)
	if kept := d.memberships[g.name]; time.Since(kept.read) < membershipAge {
		return kept.groups, nil
	}
	members, failure := g.lookUp(ctx, w)
	if failure != nil {
		return nil, failure
	}
	groups, failure := w.groupsAbove(ctx, members)
	if failure == nil {
		d.memberships[g.name] = membership{groups, time.Now()}
	}
	return groups, failure
}

func (g grantee) lookUp(ctx context.Context, w Workspace) ([]scimMember, *wait.Observation) {
	switch {
	case g.isCaller:
		me, failure := w.me(ctx)
		return []scimMember{me}, failure
	case applicationID.MatchString(g.name):
		return w.members(ctx, []Principal{ServicePrincipal(g.name)})
	case strings.Contains(g.name, "@"):
		return w.members(ctx, []Principal{User(g.name)})
	}
	return w.members(ctx, []Principal{Group(g.name)})
}

// groupsAbove follows nested groups, a level at a time. It leaves out those that are local to the workspace,
// since a group of the same name in the account has other members.
func (w Workspace) groupsAbove(ctx context.Context, members []scimMember) (groups []string, failure *wait.Observation) {
	for seen := map[string]bool{}; len(members) > 0; {
		var next []Principal
		for _, member := range members {
			if member.Meta.ResourceType == "WorkspaceGroup" {
				groups = slices.DeleteFunc(groups, func(name string) bool { return name == member.DisplayName })
			}
			for _, group := range member.Groups {
				if name := group.Display; !seen[name] && name != "" {
					seen[name], groups = true, append(groups, name)
					if name != "admins" && name != "users" { // These two are in no other.
						next = append(next, Group(name))
					}
				}
			}
		}
		if members, failure = w.members(ctx, next); failure != nil {
			return nil, failure
		}
	}
	return groups, nil
}

// members leaves out those that the caller may not see.
func (w Workspace) members(ctx context.Context, wanted []Principal) (found []scimMember, failure *wait.Observation) {
	for _, batch := range inBatches(wanted) {
		var terms []string
		for _, p := range batch {
			terms = append(terms, p.filter())
		}
		if w.AwaitSCIMQuota(ctx) != nil {
			return nil, scimQueued()
		}
		var page struct{ Resources []scimMember }
		got := w.Do(ctx, databricks.Get(databricks.SCIMPath+"/"+batch[0].collection, url.Values{
			"filter": {strings.Join(terms, " or ")}, "attributes": {"id,displayName,groups,meta"},
			"count": {strconv.Itoa(scimPageSize)}}).Expecting(scimList), &page)
		if !got.OK() && got.Cause != databricks.CauseAccess {
			return nil, got.InStep("groups")
		}
		found = append(found, page.Resources...)
	}
	return found, nil
}
