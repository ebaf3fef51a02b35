package access

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

const (
	checkAccessAPIVersion = "2018-09-01-preview"

	keepSleepHint = "Azure's checkAccess API has no public reference, and may have changed or be missing here. " +
		"Unless a proxy sent this reply, keep the sleep for this assignment."
)

type accessQuestion struct {
	Subject struct {
		Attributes struct {
			ObjectID string `json:"ObjectId"`
		}
	}
	Resource struct {
		ID string `json:"Id"`
	}
	Actions []roleAction
}

type accessDecision struct {
	AccessDecision, ActionID       string
	IsDataAction                   *bool
	RoleAssignment, DenyAssignment struct{ ID, Name string }
}

func (d accessDecision) answers(action roleAction) bool {
	return strings.EqualFold(d.ActionID, action.ID) && (d.IsDataAction == nil || *d.IsDataAction == action.IsDataAction)
}

func (r *roleCheck) checkAccess(ctx context.Context) wait.Observation {
	question := accessQuestion{Actions: r.actions}
	question.Subject.Attributes.ObjectID, question.Resource.ID = r.principal, cmp.Or(r.scope().String(), "/")
	body, _ := json.Marshal(question) // Strings and booleans always encode.
	got := r.arm.Do(ctx, http.MethodPost, r.arm.Client.Cloud.URL(r.atScope("checkAccess"), checkAccessAPIVersion), body)
	if got.Problem != nil {
		switch failure := azure.ReadError(got.Reply); {
		case failure.Has("SubscriptionNotFound", "ResourceGroupNotFound", "ResourceNotFound", "ParentResourceNotFound"):
			got.Problem.Hint = "The assignment's scope was not found. Check that it still exists."
		case failure.Has("PrincipalNotFound"):
			got.Problem.Hint = "ARM does not know the assignment's principal. It may be new, or deleted."
		case slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed,
			http.StatusGone}, got.Status):
			got.Problem.Hint = keepSleepHint
		}
		return *withMissingPermission(got, "Microsoft.Authorization/*/read, which the Reader role has, "+
			"or the action that the message names, such as Microsoft.Authorization/checkAccess/action,")
	}
	reply := got.Reply
	var decisions []accessDecision
	if reply.Decode(&decisions) != nil {
		seen := reply.UnexpectedBody()
		seen.Hint = keepSleepHint
		return seen
	}
	return reply.WithVerdict(r.judge(reply, decisions))
}

func (r *roleCheck) judge(reply httpcall.Reply, decisions []accessDecision) wait.Observation {
	var refused, denials []string
	for _, action := range r.actions {
		own := slices.DeleteFunc(slices.Clone(decisions), func(d accessDecision) bool { return !d.answers(action) })
		if len(own) == 0 {
			return undecided(reply, "The reply has no decision on "+action.ID+".")
		}
		for _, decision := range own {
			word, deny := strings.ToLower(decision.AccessDecision),
				cmp.Or(decision.DenyAssignment.Name, decision.DenyAssignment.ID)
			switch {
			case word == "allowed":
			case deny != "":
				denials = append(denials, action.ID+", denied by "+deny)
			case word == "notallowed", word == "denied":
				refused = append(refused, action.ID)
			default:
				return undecided(reply, fmt.Sprintf("The decision on %s is %q.", action.ID, decision.AccessDecision))
			}
		}
	}

	seen := wait.Observation{State: "not allowed yet",
		Detail: "Principal " + r.principal + " may not take these actions.", Items: append(denials, refused...)}
	switch {
	case len(denials) > 0:
		seen.State, seen.Permanent = "blocked by a deny assignment", true
		seen.Doubt(observe.DefaultGrace, "A deny assignment beats every role. "+
			"Exclude the principal from it, or set ${actions} or ${data_actions} to what it leaves open.")
	case slices.ContainsFunc(refused, func(name string) bool { return coveredBy(r.restricted, name) }):
		seen.Doubt(azure.RoleGrace,
			"The assignment may not work yet. It also has a condition on these actions, which this check may never meet. "+
				"Set ${actions} or ${data_actions} to an action that the condition leaves alone, or keep the sleep.")
	case len(refused) > 0 && slices.ContainsFunc(r.actions, func(a roleAction) bool { return a.madeUp }):
		seen.Hint = "A new role assignment can take 10 minutes to work. The names with \"any\" stand for the role's wildcards. " +
			"If it takes longer, set ${actions} or ${data_actions} to what the principal needs to do."
	case len(refused) > 0:
		seen.Hint = "A new role assignment can take 10 minutes to work. " +
			"If it takes longer, check that it still exists and that its role grants these actions with no condition."
	default:
		return wait.Observation{Verdict: wait.Ready, State: "allowed", Warnings: r.otherAssignmentWarning(decisions)}
	}
	return seen
}

func undecided(reply httpcall.Reply, detail string) wait.Observation {
	seen := reply.Observe("", "")
	seen.State, seen.Detail = seen.State+" with no usable decision", detail
	seen.Doubt(observe.DefaultGrace, keepSleepHint)
	return seen
}

// otherAssignmentWarning warns when every decision names some other assignment. Waiting on would not help,
// since Azure names only one for each action, and may never name a redundant one.
func (r *roleCheck) otherAssignmentWarning(decisions []accessDecision) []message.Warning {
	// Decisions spell an assignment's name without dashes.
	plain := func(id string) string { return strings.ToLower(strings.ReplaceAll(path.Base(id), "-", "")) }
	if slices.ContainsFunc(decisions, func(d accessDecision) bool {
		return d.RoleAssignment.ID == "" || plain(d.RoleAssignment.ID) == plain(r.id.String())
	}) {
		return nil
	}
	return []message.Warning{{Summary: "Another role assignment already allows the checked actions",
		Detail: "So this one may not work yet. " +
			"If the principal needs something that only this role grants, name that in ${actions} or ${data_actions}."}}
}
