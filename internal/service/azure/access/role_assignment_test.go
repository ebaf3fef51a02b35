package access_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure/access"
	"terraform-provider-readiness/internal/service/azure/azuretest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	group       = "/subscriptions/s/resourceGroups/g"
	assignments = "/providers/Microsoft.Authorization/roleAssignments/"
)

func awaitRole(
	t *testing.T, arm azuretest.Cloud, text string, actions, dataActions []string,
) (report wait.Report, last wait.Observation) {
	synctest.Test(t, func(t *testing.T) {
		id, err := access.ParseRoleAssignmentID(text)
		testenv.NoError(t, err)
		check, err := access.RoleAssignment(arm.Connect(t), id, actions, dataActions)
		testenv.NoError(t, err)
		report = testenv.Wait(t.Context(), wait.DefaultPolicy(30*time.Minute, 30*time.Second), observe.Check{Name: "role",
			Probe: func(ctx context.Context) wait.Observation {
				last = check(ctx)
				return last
			}})
	})
	return report, last
}

func TestRoleAssignmentIDs(t *testing.T) {
	const want = group + assignments + "a"
	for _, text := range []string{want, want + "|tenant", want[1:] + "/"} {
		id, err := access.ParseRoleAssignmentID(text)
		testenv.NoError(t, err)
		testenv.Equal(t, id.String(), want)
	}
	for _, text := range []string{"", group, group + assignments, group + assignments + "|tenant",
		"https://management.azure.com" + want,
		group + "/providers/Microsoft.Authorization/roleDefinitions/a|" + group,
		group + "/providers/Microsoft.DocumentDB/databaseAccounts/d/sqlRoleAssignments/a"} {
		if _, err := access.ParseRoleAssignmentID(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestARoleIsAwaitedAtEveryKindOfScope(t *testing.T) {
	for _, scope := range []string{"", "/providers/Microsoft.Management/managementGroups/m", group, azuretest.Resource} {
		arm := azuretest.NewCloud(t)
		id := arm.Assign(scope, sim.BlobReader, sim.For(5*time.Minute, sim.NotAllowed),
			sim.For(20*time.Second, sim.Allowed), sim.For(time.Minute, sim.NotAllowed))
		arm.Script("/roleAssignments/", sim.For(time.Minute, sim.ARMError(404, "RoleAssignmentNotFound", "m")))
		report, last := awaitRole(t, arm, id, nil, nil)
		testenv.Equal(t, report.Outcome, wait.Opened)
		if report.Elapsed < 7*time.Minute+50*time.Second || report.Elapsed >= 9*time.Minute {
			t.Errorf("at %q it opened after %s, want 7m50s to 9m", scope, report.Elapsed)
		}
		testenv.Equal(t, testenv.Said(last.Warnings...), "")
		testenv.Equal(t, arm.Count("/roleDefinitions/"), 1)
		testenv.Equal(t, arm.Requests("/checkAccess")[0].Body, fmt.Sprintf(
			`{"Subject":{"Attributes":{"ObjectId":%q}},"Resource":{"Id":%q},"Actions":[{"Id":%q,"IsDataAction":true}]}`,
			sim.Assignee, cmp.Or(scope, "/"), sim.BlobReader.DataActions[0]))
	}
}

func TestWhichActionsStandForARole(t *testing.T) {
	type list = []string
	const groups = "Microsoft.Resources/subscriptions/resourceGroups/"
	for name, c := range map[string]struct {
		role sim.Role
		// first is empty if no action can be derived.
		first, never string
	}{
		"Owner": {role: sim.Role{Actions: list{"*"}}, first: "Microsoft.Authorization/roleAssignments/write"},
		"Contributor": {sim.Role{Actions: list{"*"}, NotActions: list{"Microsoft.Authorization/*/Write"}},
			groups + "write", "roleAssignments"},
		"Reader": {sim.Role{Actions: list{"*/read"}}, groups + "read", "write"},
		"data first": {sim.Role{Actions: list{"A.B/c/write"}, DataActions: list{"A.B/c/d/read", "A.B/c/d/write"}},
			"A.B/c/d/write", "A.B/c/write"},
		"Secrets Officer": {sim.Role{DataActions: list{"Microsoft.KeyVault/vaults/secrets/*"}},
			"Microsoft.KeyVault/vaults/secrets/setSecret/action", "keys"},
		"common last": {role: sim.Role{Actions: list{"Microsoft.Resources/deployments/*", "A.B/c/read"}},
			first: "A.B/c/read"},
		"excluded write":   {sim.Role{Actions: list{"A.B/c/*"}, NotActions: list{"a.b/*/write"}}, "A.B/c/read", "write"},
		"unknown children": {role: sim.Role{Actions: list{"A.B/c/*/read"}}, first: "A.B/c/any/read"},
		"a provider":       {role: sim.Role{Actions: list{"A.B/*"}}, first: "A.B/register/action"},

		"unknown data wildcard": {role: sim.Role{Actions: list{"A.B/c/read"}, DataActions: list{"A.B/*"}}, first: "A.B/any/write"},
		"only common ones left": {sim.Role{Actions: list{"A.B/*/delete", "Microsoft.Resources/deployments/*"}}, "A.B/any/delete", "deployments"},
		"a star in the middle": {role: sim.Role{Actions: list{"A.B/c/*/read", "A.B/c/*/assign/action"}},
			first: "A.B/c/any/assign/action"},
		"two stars":                 {role: sim.Role{DataActions: list{"A.B/*/d/*"}}, first: "A.B/any/d/any/write"},
		"a star in a word":          {role: sim.Role{Actions: list{"A.B/c/list*/action"}}, first: "A.B/c/listany/action"},
		"a real name first":         {sim.Role{Actions: list{"A.B/c/*/write", "A.B/d/read"}}, "A.B/d/read", "any"},
		"only common ones":          {role: sim.Role{Actions: list{"Microsoft.Support/*"}}, first: "Microsoft.Support/register/action"},
		"a stray space":             {sim.Role{Actions: list{"A.B/c/write ", "A.B/c/read"}}, "A.B/c/read", "write"},
		"excluded by an empty star": {sim.Role{Actions: list{"A.B/c/*"}, NotActions: list{"A.B/c/*/write"}}, "A.B/c/read", "write"},
		"data all excluded": {role: sim.Role{Actions: list{"A.B/c/read"}, DataActions: list{"A.B/*"}, NotDataActions: list{"*"}},
			first: "A.B/c/read"},

		"a condition on two": {sim.Role{Actions: list{"A.B/c/write", "A.B/c/delete", "A.B/d/read"},
			Condition: "((!(ActionMatches{'A.B/c/write'})) OR (@Request[x] StringEquals 'a) AND (b')) AND " +
				"((!(ActionMatches{'a.b/c/delete'})) OR (@Resource[x] BoolEquals true AND @Resource[y] BoolEquals true))"},
			"A.B/d/read", "A.B/c"},
		"a condition on the data": {sim.Role{Actions: list{"A.B/c/read"}, DataActions: list{"A.B/d/read"},
			Condition: "(\n (\n  NOT (ActionMatches {'A.B/d/*'})\n )\n OR (@Resource[x] BoolEquals true)\n)"}, "A.B/c/read", "A.B/d"},
		"a condition on all": {role: sim.Role{Actions: list{"A.B/c/read"}, Condition: "@Resource[x] BoolEquals true"}},
		"a clause on all": {role: sim.Role{Actions: list{"A.B/c/read"},
			Condition: "(!(ActionMatches{'A.B/c/write'}) OR @Request[x] BoolEquals true) && @Resource[y] BoolEquals true"}},
		"nothing":      {},
		"all excluded": {role: sim.Role{Actions: list{"A.B/c/read"}, NotActions: list{"*"}}},
	} {
		t.Run(name, func(t *testing.T) {
			arm := azuretest.NewCloud(t)
			report, last := awaitRole(t, arm, arm.Assign(group, c.role), nil, nil)
			if c.first == "" {
				testenv.Equal(t, report.Outcome, wait.CheckFailed)
				testenv.Equal(t, report.Elapsed, 0)
				testenv.Contains(t, message.Spell(last.Hint, message.HCL), "Set actions or data_actions")
				return
			}
			body := arm.Requests("/checkAccess")[0].Body
			var asked struct{ Actions []struct{ ID string } }
			testenv.NoError(t, json.Unmarshal([]byte(body), &asked))
			testenv.Equal(t, asked.Actions[0].ID, c.first)
			testenv.Lacks(t, body, cmp.Or(c.never, "*"))
		})
	}
}

func TestRepliesThatLeaveARoleUnproved(t *testing.T) {
	const read, write = `{"actionId":"A.B/c/read","accessDecision":"Allowed"}`, `{"actionId":"A.B/c/write","accessDecision":`
	const sleep, minute = "keep the sleep", time.Minute
	for name, c := range map[string]struct {
		reply     sim.Reply
		hint      string
		tolerated time.Duration
	}{
		"never allowed": {sim.NotAllowed, "10 minutes", 30 * minute},
		"one of two":    {sim.Text(200, "["+read+","+write+`"NotAllowed"}]`), "10 minutes", 30 * minute},
		"contradictory": {sim.Text(200, "["+read+","+write+`"Allowed"},`+write+`"NotAllowed"}]`), "10 minutes",
			30 * minute},
		"deny assignment":    {sim.DenyAssigned, "deny assignment", 2 * minute},
		"empty list":         {sim.Text(200, "[]"), sleep, 2 * minute},
		"no body":            {sim.Blank, sleep, 2 * minute},
		"an object":          {sim.Text(200, read), sleep, 2 * minute},
		"one action twice":   {sim.Text(200, "["+read+","+read+"]"), sleep, 2 * minute},
		"unknown word":       {sim.Text(200, "["+read+","+write+`"Maybe"}]`), sleep, 2 * minute},
		"the other plane":    {sim.Text(200, "["+read+","+write+`"Allowed","isDataAction":false}]`), sleep, 2 * minute},
		"scope deleted":      {sim.ARMError(404, "ResourceGroupNotFound", "m"), "scope was not found", 10 * minute},
		"the right to grant": {sim.ARMError(403, "AuthorizationFailed", "m"), "Microsoft.Authorization/*/read", 15 * minute},
		"a bare 403":         {sim.Text(403, ""), "Microsoft.Authorization/*/read", 15 * minute},
		"API withdrawn":      {sim.ARMError(404, "InvalidResourceType", "m"), sleep, minute},
		"caller is refused":  {sim.ARMError(403, "AuthorizationFailed", "m"), "identity that runs this gate", 15 * minute},
	} {
		t.Run(name, func(t *testing.T) {
			arm := azuretest.NewCloud(t)
			report, last := awaitRole(t, arm, arm.Assign(group, sim.BlobReader, sim.Always(c.reply)),
				[]string{"A.B/c/read"}, []string{"A.B/c/write"})
			if report.Outcome == wait.Opened {
				t.Errorf("the gate opened after %s", report.Elapsed)
			}
			testenv.Equal(t, report.Elapsed.Truncate(time.Second), c.tolerated)
			testenv.Contains(t, message.Spell(last.Hint, message.HCL), c.hint)
			testenv.Equal(t, arm.Count("GET /"), 1)
		})
	}
}

func TestARoleAllowedThroughAnotherAssignmentWarns(t *testing.T) {
	arm := azuretest.NewCloud(t)
	report, last := awaitRole(t, arm, arm.Assign(group, sim.BlobReader, sim.Always(sim.AllowedByAnother)), nil, nil)
	testenv.Equal(t, report.Outcome, wait.Opened)
	testenv.Contains(t, testenv.Said(last.Warnings...), "Another role assignment")
}

func TestAnAssignmentsConditionIsNamedAndItsAddressesAreNotFollowed(t *testing.T) {
	arm, elsewhere := azuretest.NewCloud(t), testenv.Started(t, sim.NewServer(sim.TLS()))
	id := arm.Assign(group, sim.BlobReader, sim.Always(sim.NotAllowed))
	arm.On("GET "+id, sim.Text(200, fmt.Sprintf(
		`{"properties":{"principalId":%q,"scope":%q,"roleDefinitionId":%q,"condition":"x"}}`,
		sim.Assignee, elsewhere.URL, elsewhere.URL+"/"+sim.AssignedRole)))
	report, last := awaitRole(t, arm, id, nil, nil)
	testenv.Equal(t, report.Outcome, wait.CheckFailed)
	testenv.Contains(t, message.Spell(last.Hint, message.HCL), "has a condition")
	testenv.Equal(t, arm.Count(group+"/providers/"), arm.Count(""))
}

func TestAnActionUnderTheAssignmentsConditionIsNotAskedAbout(t *testing.T) {
	arm := azuretest.NewCloud(t)
	id := arm.Assign(group, sim.Role{DataActions: []string{"A.B/c/write", "A.B/c/read"}})
	arm.On("GET "+id, sim.Text(200, fmt.Sprintf(`{"properties":{"principalId":%q,"roleDefinitionId":%q,"condition":%q}}`,
		sim.Assignee, sim.AssignedRole, "((!(ActionMatches{'A.B/c/write'})) OR (@Resource[x] StringEquals 'y'))")))
	report, _ := awaitRole(t, arm, id, nil, nil)
	testenv.Equal(t, report.Outcome, wait.Opened)
	testenv.Lacks(t, arm.Requests("/checkAccess")[0].Body, "write")
}
