package checks

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Principal is someone who must be in the workspace.
type Principal struct{ collection, attribute, name string }

// User is known by user name.
func User(name string) Principal { return Principal{"Users", "userName", name} }

// Group is known by display name.
func Group(name string) Principal { return Principal{"Groups", "displayName", name} }

var applicationID = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// ServicePrincipal is known by application id, or else by display name.
func ServicePrincipal(name string) Principal {
	if applicationID.MatchString(name) {
		return Principal{"ServicePrincipals", "applicationId", name}
	}
	return Principal{"ServicePrincipals", "displayName", name}
}

func (p Principal) String() string {
	return fmt.Sprintf("%s: %s %q", p.collection, p.attribute, p.name)
}

// filter writes the name as a JSON string, which is how SCIM quotes.
func (p Principal) filter() string {
	return p.attribute + " eq " + strings.Trim(jsonpath.Text([]string{p.name}), "[]")
}

// Principals is the probe that passes when each has exactly one match.
func (w Workspace) Principals(all []Principal) wait.Probe {
	watch := &principalWatch{workspace: w, all: all, local: map[Principal]bool{}}
	return watch.attempt
}

// principalWatch asks for as little as it can, since the Databricks provider needs the same SCIM quota.
type principalWatch struct {
	workspace Workspace
	all       []Principal

	// missing were not there when last asked for.
	missing []Principal
	local   map[Principal]bool
	passing bool
	samples int
}

func (w *principalWatch) attempt(ctx context.Context) wait.Observation {
	seen := w.ask(ctx)
	w.passing = seen.Verdict == wait.Ready
	var local []string
	for _, principal := range w.all {
		if w.local[principal] {
			local = append(local, strconv.Quote(principal.name))
		}
	}
	if len(local) > 0 {
		seen.Warnings = []message.Warning{{Summary: "A group is local to the workspace",
			Detail: "Unity Catalog cannot grant to " + message.Plain(strings.Join(local, ", ")) +
				". If it needs grants, make the group in the account and assign it to the workspace."}}
	}
	return seen
}

// ask reads the whole list until it passes, and in each attempt that could open the gate.
// Those between take one batch each, in turn.
func (w *principalWatch) ask(ctx context.Context) wait.Observation {
	if batches := inBatches(w.all); len(batches) > 0 && w.passing && wait.Interim(ctx) {
		w.samples++
		return w.lookUp(ctx, batches[w.samples%len(batches)])
	}
	wasMissing := setOf(w.missing)
	if seen := w.lookUp(ctx, w.missing); seen.Verdict != wait.Ready {
		return seen
	}
	return w.lookUp(ctx, slices.DeleteFunc(slices.Clone(w.all), func(p Principal) bool { return wasMissing[p] }))
}

func setOf(principals []Principal) map[Principal]bool {
	set := map[Principal]bool{}
	for _, principal := range principals {
		set[principal] = true
	}
	return set
}

// lookUp keeps what it has learned when a call fails, so that the next attempt starts with the rest.
func (w *principalWatch) lookUp(ctx context.Context, wanted []Principal) wait.Observation {
	w.missing = nil
	batches := inBatches(wanted)
	for at, batch := range batches {
		matches, got := w.workspace.findPrincipals(ctx, batch)
		duplicate := slices.IndexFunc(batch, func(p Principal) bool { return len(matches[p]) > 1 })
		if got.OK() && duplicate >= 0 {
			got = got.Doubtful("more than one match for "+batch[duplicate].String(), observe.DefaultGrace,
				"The name is not unique. For a service principal, give its application id.")
			got.Permanent = true
		}
		if !got.OK() {
			w.missing = append(w.missing, slices.Concat(batches[at:]...)...)
			return got.Observation
		}
		for _, principal := range batch {
			if found := matches[principal]; len(found) == 0 {
				w.missing = append(w.missing, principal)
			} else {
				w.local[principal] = found[0].ResourceType == "WorkspaceGroup"
			}
		}
	}
	seen := observe.Remaining("principals", w.missing,
		"These are not in the workspace yet. Check their names, and that the gate depends on their assignment.")
	if len(w.missing) > 0 {
		seen.State = "principals missing"
	}
	return seen
}
