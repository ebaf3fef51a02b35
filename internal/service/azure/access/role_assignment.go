package access

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

const authorizationAPIVersion = "2022-04-01"

// ParseRoleAssignmentID reads an assignment's id, without the "|TENANT" that azurerm adds across tenants.
func ParseRoleAssignmentID(text string) (azure.ResourceID, error) {
	if bar := strings.LastIndex(text, "|"); bar > strings.LastIndex(text, "/") {
		text = text[:bar]
	}
	id, err := azure.ParseResourceID(text)
	if err == nil && (len(id) < 4 || !strings.EqualFold(path.Join(id[len(id)-4:len(id)-1]...),
		"providers/Microsoft.Authorization/roleAssignments")) {
		err = errors.New("it must end in /providers/Microsoft.Authorization/roleAssignments/NAME. " +
			"Give the assignment's id, not that of its role or scope")
	}
	return id, err
}

// roleCheck keeps what it has read of an assignment, so that later attempts make one request.
type roleCheck struct {
	arm *azure.Caller
	id  azure.ResourceID

	principal, definition string
	actions               []roleAction
	// restricted holds the patterns of the actions that the assignment's condition applies to.
	restricted []string
}

// RoleAssignment is the probe that passes when ARM says that the assignment's principal may take the actions at its scope.
// With no actions, it takes some from the role. The id comes from ParseRoleAssignmentID.
func RoleAssignment(c *azure.Client, id azure.ResourceID, actions, dataActions []string) (wait.Probe, error) {
	check := &roleCheck{arm: c.ARM(), id: id}
	check.arm.OnlyReads = true
	for i, name := range slices.Concat(actions, dataActions) {
		check.actions = withAction(check.actions, roleAction{ID: name, IsDataAction: i >= len(actions)})
	}
	return check.attempt, httpcall.RequireConfidential(c.Cloud.ResourceManager)
}

func (r *roleCheck) attempt(ctx context.Context) wait.Observation {
	if r.principal == "" {
		if problem := r.readAssignment(ctx); problem != nil {
			return problem.Preliminary("role assignment")
		}
	}
	if len(r.actions) == 0 {
		if problem := r.readDefinition(ctx); problem != nil {
			return problem.Preliminary("role definition")
		}
	}
	return r.checkAccess(ctx)
}

// scope comes from the user's id, so that no reply chooses where the token goes. It is empty at the root.
func (r *roleCheck) scope() azure.ResourceID { return r.id[:len(r.id)-4] }

func (r *roleCheck) atScope(segments ...string) azure.ResourceID {
	return slices.Concat(r.scope(), azure.ResourceID{"providers", "Microsoft.Authorization"}, segments)
}

func (r *roleCheck) readAssignment(ctx context.Context) *wait.Observation {
	got := r.arm.Get(ctx, r.arm.Client.Cloud.URL(r.id, authorizationAPIVersion))
	if got.Problem != nil {
		return withMissingPermission(got, "Microsoft.Authorization/roleAssignments/read")
	}
	var assignment struct {
		Properties struct{ PrincipalID, RoleDefinitionID, Condition string }
	}
	err := got.Decode(&assignment)
	found := assignment.Properties
	definition := path.Base(found.RoleDefinitionID)
	if err != nil || found.PrincipalID == "" || strings.Trim(definition, "./") == "" {
		return new(got.UnexpectedBody())
	}
	r.principal, r.definition, r.restricted = found.PrincipalID, definition, restrictedBy(found.Condition)
	return nil
}

func (r *roleCheck) readDefinition(ctx context.Context) *wait.Observation {
	got := r.arm.Get(ctx, r.arm.Client.Cloud.URL(r.atScope("roleDefinitions", r.definition), authorizationAPIVersion))
	if got.Problem != nil {
		return withMissingPermission(got, "Microsoft.Authorization/roleDefinitions/read")
	}
	var definition struct {
		Properties struct {
			RoleName    string
			Permissions []permission
		}
	}
	if got.Decode(&definition) != nil || definition.Properties.Permissions == nil {
		return new(got.UnexpectedBody())
	}
	role := definition.Properties
	if r.actions = chooseActions(role.Permissions, r.restricted); len(r.actions) == 0 {
		r.actions = chooseActions(role.Permissions, nil) // The assignment's condition covers them all, but may hold.
	}
	if len(r.actions) > 0 {
		return nil
	}
	grants := "no action"
	if slices.ContainsFunc(role.Permissions, func(p permission) bool { return p.Condition != "" }) {
		grants = "no action without a condition"
	}
	return &wait.Observation{Verdict: wait.Failed, Permanent: true, State: "no action to ask about",
		Detail: fmt.Sprintf("The role %q grants %s.", role.RoleName, grants),
		Hint:   "Set ${actions} or ${data_actions} to what the principal needs to do, or keep the sleep."}
}

// withMissingPermission says that a refusal is about the caller, which is easy to confuse with the awaited principal.
func withMissingPermission(got azure.Response, right message.Text) *wait.Observation {
	needs := "The identity that runs this gate, not the assignment's principal, needs " + right +
		" at the assignment's scope. If it cannot have that, keep the sleep."
	switch {
	case azure.CauseOf(got.Reply) == azure.MissingRole:
		got.Problem.Hint = needs
	case azure.IsUnexplained(got.Reply):
		got.Problem.Hint = message.Join(got.Problem.Hint, needs)
	}
	return got.Problem
}
