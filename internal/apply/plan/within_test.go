package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/apply/plan"
	"terraform-provider-readiness/internal/testenv"
)

// parse takes a plan's keys, with ' for ".
func parse(t *testing.T, keys string) *plan.Plan {
	t.Helper()
	p, err := plan.Parse([]byte(strings.ReplaceAll("{'format_version':'1.2',"+keys+"}", "'", `"`)))
	testenv.NoError(t, err)
	return p
}

// change is a plan for x.a alone.
func change(steps, before, after, unknown string, keys ...string) string {
	return fmt.Sprintf("'resource_changes':[{'address':'x.a',%s'change':{'actions':['%s'],'before':%s,'after':%s,'after_unknown':%s}}]",
		strings.Join(append(keys, ""), ","), strings.ReplaceAll(steps, " ", "','"), before, after, unknown)
}

func steps(actions string) map[plan.Step]int {
	counts := map[plan.Step]int{}
	for action := range strings.FieldsSeq(actions) {
		counts[plan.Step{Address: "x.a", Action: action}]++
	}
	return counts
}

func expect(t *testing.T, err error, refusal string) {
	t.Helper()
	if refusal == "" {
		testenv.NoError(t, err)
	} else {
		testenv.Contains(t, fmt.Sprint(err), refusal)
	}
}

func TestWhatIsWithinTheRest(t *testing.T) {
	create := func(after, unknown string) string { return change("create", "null", after, unknown) }
	update := func(before, after string) string { return change("update", before, after, "{}") }
	remove := func(before string, keys ...string) string { return change("delete", before, "null", "{}", keys...) }
	const one, two, nothing, deposed = "{'v':1}", "{'v':2}", "'errored':false", "'deposed':'k'"
	holds := func(key string) string {
		return "'prior_state':{'values':{'root_module':{'child_modules':[{'resources':[{'address':'x.a','mode':'managed','deposed_key':'" + key + "'}]}]}}}"
	}
	action := func(values string) string {
		return "'action_invocations':[{'address':'action.y.b','config_values':" + values + "}]"
	}
	replace, createFirst := change("delete create", one, two, "{}"), change("create delete", one, two, "{}")
	tainted := change("delete create", one, one, "{}", "'action_reason':'replace_because_tainted'")

	for name, c := range map[string]struct {
		approved, done, failed, next, refusal string
		invoked                               int
	}{
		"an unknown becomes known": {approved: create("{}", "{'v':true}"), next: create(one, "{}")},
		"a known becomes unknown":  {approved: create(one, "{}"), next: create("{}", "{'v':true}"), refusal: "not approved: v"},
		"a null becomes unknown":   {approved: create("{'v':null}", "{}"), next: create("{}", "{'v':true}"), refusal: "not approved: v"},
		"a last digit":             {approved: create("{'v':9007199254740992}", "{}"), next: create("{'v':9007199254740993}", "{}"), refusal: "not approved"},
		"a new key in a map":       {approved: create("{'v':{}}", "{}"), next: create("{'v':{'k':null}}", "{}"), refusal: "not approved"},
		"a set's order":            {approved: create("{'v':[null,'m']}", "{'v':[true,false]}"), next: create("{'v':['m','z']}", "{}")},
		"a set loses a member":     {approved: create("{'v':[null,'m']}", "{'v':[true,false]}"), next: create("{'v':['a','z']}", "{}"), refusal: "not approved"},
		"a list's order":           {approved: create("{'v':[1,2]}", "{}"), next: create("{'v':[2,1]}", "{}"), refusal: "not approved"},
		"another provider":         {approved: create(one, "{}"), next: change("create", "null", one, "{}", "'provider_name':'p'"), refusal: "another provider"},
		"a move":                   {approved: nothing, next: change("no-op", one, one, "{}", "'previous_address':'x.b'"), refusal: "moved"},
		"a finished step again":    {approved: update(one, two), done: "update", next: update(one, two), refusal: "not left to do"},
		"a lost create":            {approved: create(one, "{}"), next: change("no-op", one, one, "{}"), refusal: "would not create"},
		"an incomplete plan":       {approved: nothing, next: "'errored':true", refusal: "incomplete"},

		"an etag":                     {approved: update("{'v':1,'e':1}", "{'v':2,'e':1}"), next: update("{'v':1,'e':2}", "{'v':2,'e':2}")},
		"drift in another attribute":  {approved: update("{'v':1,'e':1}", "{'v':2,'e':1}"), next: update("{'v':1,'e':2}", "{'v':2,'e':1}"), refusal: "has changed since the plan was approved: e"},
		"half an update":              {approved: update("{'v':1,'w':1}", "{'v':2,'w':2}"), failed: "update", next: update("{'v':2,'w':1}", "{'v':2,'w':2}")},
		"an update that is needless":  {approved: update(one, two), next: change("no-op", two, two, "{}")},
		"an update that is dropped":   {approved: update(one, two), next: change("no-op", one, one, "{}"), refusal: "not approved"},
		"a failed update that hides":  {approved: update(one, two), failed: "update", next: change("no-op", two, two, "{}"), refusal: "its update failed"},
		"an update becomes a replace": {approved: update(one, two), next: replace, refusal: "what is left is to update"},

		"a parent loses its children": {approved: remove("{'v':[1]}"), next: remove("{'v':[]}")},
		"drift before a delete":       {approved: remove(one), next: remove(two), refusal: "has changed"},
		"a delete that landed":        {approved: remove(one), failed: "delete", next: nothing},
		"a lost delete":               {approved: remove(one), next: holds(""), refusal: "would not delete"},
		"a resource that vanishes":    {approved: nothing, next: "'resource_drift':[{'address':'x.a','change':{'actions':['delete']}}]", refusal: "dropped from the state"},

		"a lost replace":              {approved: replace, next: change("no-op", one, one, "{}"), refusal: "would not delete and then create"},
		"a replace in another order":  {approved: createFirst, next: replace, refusal: "what is left"},
		"a deposed object":            {approved: createFirst, done: "create", next: remove(one, deposed)},
		"the new object in its place": {approved: createFirst, done: "create", next: remove(one), refusal: "what is left"},
		"a deposed object, too soon":  {approved: createFirst, next: remove(one, deposed), refusal: "not left to do"},
		"a deposed object, kept":      {approved: createFirst, done: "create", next: holds("k"), refusal: "would not delete"},
		"our own taint":               {approved: create(one, "{}"), failed: "create", next: tainted},
		"another's taint":             {approved: create(one, "{}"), next: tainted, refusal: "what is left"},

		"an action that is left":   {approved: action(one), next: action(one)},
		"an action again":          {approved: action(one), invoked: 1, next: action(one), refusal: "would run again"},
		"a lost action":            {approved: action(one), next: nothing, refusal: "would not run"},
		"an action's other values": {approved: action(one), next: action(two), refusal: "not approved"},
	} {
		t.Run(name, func(t *testing.T) {
			rest := plan.Rest{Plan: parse(t, c.approved), ReplaceTainted: true,
				Ledger: plan.Ledger{Done: steps(c.done), Open: steps(c.failed), Invoked: map[string]int{"action.y.b": c.invoked}}}
			expect(t, rest.Admits(parse(t, c.next)), c.refusal)
		})
	}
}

func TestVariablesAndOutputs(t *testing.T) {
	with := func(v, e, o int) *plan.Plan {
		return parse(t, fmt.Sprintf("'variables':{'v':{'value':%d},'e':{'value':%d}},'output_changes':{'o':{'actions':['create'],'after':%d}}", v, e, o))
	}
	ephemeral := []string{"e"}
	expect(t, with(1, 1, 1).AdmitsValues(with(1, 2, 1), ephemeral), "")
	expect(t, with(1, 1, 1).AdmitsValues(with(2, 1, 1), ephemeral), "var.v")
	expect(t, with(1, 1, 1).AdmitsValues(with(1, 1, 2), ephemeral), "output.o")
	keepsOld := parse(t, "'output_changes':{'o':{'actions':['no-op'],'before':2,'after':2}}")
	expect(t, with(1, 1, 1).AdmitsValues(keepsOld, ephemeral), "output.o")
}
