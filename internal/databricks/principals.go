package databricks

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"terraform-provider-readiness/internal/wait"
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
	return p.attribute + " eq " + strings.Trim(wait.Text([]string{p.name}), "[]")
}

// Principals is the probe that passes when each has exactly one match.
func (s *Session) Principals(all []Principal) wait.Probe {
	var missing []Principal
	return func(ctx context.Context) (seen wait.Observation) {
		// SCIM is tightly throttled, so the whole list is asked again only once the missing ones are there.
		if len(missing) > 0 && len(missing) < len(all) {
			if seen, missing = s.findAll(ctx, missing); seen.Verdict != wait.Ready {
				return seen
			}
		}
		seen, missing = s.findAll(ctx, all)
		return seen
	}
}

func (s *Session) findAll(ctx context.Context, wanted []Principal) (wait.Observation, []Principal) {
	responses, matches := make([]response, len(wanted)), make([][]match, len(wanted))
	var asking sync.WaitGroup
	for i, principal := range wanted {
		asking.Go(func() { matches[i], responses[i] = s.find(ctx, principal) })
	}
	asking.Wait()

	var missing []Principal
	var local []string
	for i, got := range responses {
		switch {
		case !got.ok():
			return got.Observation, wanted[i : i+1]
		case len(matches[i]) > 1:
			got = got.doubtful("more than one match for "+wanted[i].String(), wait.DefaultGrace, "The name is not unique. For a service principal, give its application id.")
			got.Permanent = true
			return got.Observation, wanted[i : i+1]
		case len(matches[i]) == 0:
			missing = append(missing, wanted[i])
		case matches[i][0].ResourceType == "WorkspaceGroup":
			local = append(local, strconv.Quote(wanted[i].name))
		}
	}
	seen := wait.Remaining("principals", missing, "These are not in the workspace yet. Check their names, and that the gate depends on their assignment.")
	if len(missing) > 0 {
		seen.State = "principals missing"
	}
	if len(local) > 0 {
		seen.Warning = "A group is local to the workspace. Unity Catalog cannot grant to " + strings.Join(local, ", ") +
			". If it needs grants, make the group in the account and assign it to the workspace."
	}
	return seen, missing
}

// match is the meta of a principal that was found.
type match struct{ ResourceType string }

var scimList = &shape{list: "Resources", others: []string{"totalResults", "startIndex", "itemsPerPage", "schemas"}}

func (s *Session) find(ctx context.Context, p Principal) (matches []match, got response) {
	attributes := "id," + p.attribute
	if p.collection == "Groups" {
		attributes += ",meta"
	}
	var found struct{ Resources []map[string]json.RawMessage }
	got = s.do(ctx, get(scim+"/"+p.collection, url.Values{"filter": {p.filter()}, "attributes": {attributes}}).expecting(scimList), &found)
	for _, resource := range found.Resources {
		// Those who are not admins are shown fewer attributes, so only another name rules a match out.
		name := p.name
		_ = json.Unmarshal(resource[p.attribute], &name)
		if len(resource) > 0 && strings.EqualFold(name, p.name) {
			var meta match
			_ = json.Unmarshal(resource["meta"], &meta) // It may be hidden too.
			matches = append(matches, meta)
		}
	}
	return matches, got
}
