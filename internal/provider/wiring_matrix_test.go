package provider_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// A wiring ties a data source to a gate. In its text, GATE is the gate's address, TARGET what the gate asks about,
// and NAME the cell of the matrix. LOOKUP is the data source and its user, behind terraform_data.NAME.
var wirings = map[string]string{
	"target":        "resource \"terraform_data\" \"NAME\" {\ninput = TARGET\ndepends_on = [GATE]\n}\nLOOKUP",
	"provider_host": "resource \"terraform_data\" \"NAME\" { input = GATE.provider_host }\nLOOKUP",
	"module_input": "resource \"terraform_data\" \"NAME\" {\ninput = TARGET\ndepends_on = [GATE]\n}\n" +
		"module \"NAME\" {\nsource = \"./inner\"\nready = terraform_data.NAME.output\n}",

	// The manual warns of these.
	"id": "resource \"terraform_data\" \"NAME\" { input = GATE.id }\nLOOKUP",
	"module_depends_on": "resource \"terraform_data\" \"NAME\" {\ninput = TARGET\ndepends_on = [GATE]\n}\n" +
		"module \"NAME\" {\nsource = \"./plain\"\ndepends_on = [terraform_data.NAME]\n}",
}

// matrixGate has a body in which TARGET stands for its target, and the edit that makes it wait again in place.
type matrixGate struct{ body, target, expectation string }

func matrixGates(t *testing.T) (provider string, gates map[string]matrixGate) {
	t.Helper()
	ws, arm := testenv.Workspace(t), newAzure(t)
	vault := testenv.Started(t, sim.NewDataPlane(arm.entra))
	sim.ServeAccount(ws)
	arm.On("GET "+thing, sim.Provisioning(200, "Succeeded"))
	token := fmt.Sprintf("\ntoken_wo = %q", sim.Token)
	return arm.signingIn(bySecret), map[string]matrixGate{
		"workspace_gate": {"host = TARGET" + token, ws.URL, `checks = ["jobs"]`},
		"account_gate": {fmt.Sprintf("host = %q\naccount_id = %q\ncross_account_role_arn = TARGET", ws.URL, sim.AccountID) + token,
			sim.RoleARN, `rules = [{ status = [418], verdict = "failed" }]`},
		"access_gate":   {"key_vault { url = TARGET }", vault.URL, `rules = [{ status = [418], verdict = "failed" }]`},
		"endpoint_gate": {"tcp = [{ address = TARGET }]", ws.Address(), `dns = [{ name = "other.example.test" }]`},
		"lro_wait":      {"resource_id = TARGET\napi_version = \"1\"", thing, `state_path = "properties.other"`},
	}
}

// plannedChanges gives the action for each address that a plan would touch.
func plannedChanges(t *testing.T, project *testenv.Project, args ...string) map[string]string {
	t.Helper()
	actions := map[string]string{}
	for line := range strings.Lines(project.Run("plan", append(args, "-json")...)) {
		var event struct {
			Type   string
			Change struct {
				Action   string
				Resource struct{ Addr string }
			}
		}
		testenv.NoError(t, json.Unmarshal([]byte(line), &event))
		if event.Type == "planned_change" {
			actions[event.Change.Resource.Addr] = event.Change.Action
		}
	}
	return actions
}

// Each cell is a kind of gate with one wiring. All are in one project, so that a change costs one plan.
func TestWiringMatrix(t *testing.T) {
	t.Parallel()
	const trial = "min_wait = \"1ms\"\non_failure = \"warn\""
	provider, gates := matrixGates(t)
	lookup := func(name, dependency string) string {
		return strings.NewReplacer(`"lookup"`, `"`+name+`"`, ".lookup.", "."+name+".", `"user"`, `"`+name+`_user"`).
			Replace(lookupAfter(t, dependency))
	}
	config, cells := provider, map[string]string{}
	var targets, renames, expectations, replaceFlags []string
	moves := ""
	for kind, gate := range gates {
		address, target := "readiness_"+kind+".this", "local."+kind
		config += fmt.Sprintf("locals { %s = %q }\nresource \"readiness_%[1]s\" \"this\" {\n%[3]s\n%s\n# %[1]s expects\n"+
			"stable_for = \"0s\"\ntriggers = { run = \"first\" }\n}\n", kind, gate.target,
			strings.ReplaceAll(gate.body, "TARGET", target), trial)
		targets = append(targets, fmt.Sprintf("%s = %q", kind, gate.target), fmt.Sprintf("%s = %q", kind, anotherTarget(gate.target)))
		renames = append(renames, address, "readiness_"+kind+".renamed", kind+`" "this"`, kind+`" "renamed"`)
		moves += fmt.Sprintf("moved {\nfrom = %s\nto = readiness_%s.renamed\n}\n", address, kind)
		expectations = append(expectations, "# "+kind+" expects", gate.expectation)
		replaceFlags = append(replaceFlags, "-replace="+address)
		for wiring, text := range wirings {
			if wiring == "provider_host" && kind != "workspace_gate" {
				continue
			}
			name := kind + "_" + wiring
			cells[name] = wiring
			config += strings.NewReplacer("GATE", address, "TARGET", target, "NAME", name,
				"LOOKUP", lookup(name, "terraform_data."+name)).Replace(text) + "\n"
		}
	}
	project := testenv.BareProject(t, config)
	for dir, text := range map[string]string{
		"plain": lookupAfter(t, ""),
		"inner": "variable \"ready\" {}\nresource \"terraform_data\" \"ready\" { input = var.ready }\n" + lookupAfter(t, wiredBuffer),
	} {
		testenv.NoError(t, os.Mkdir(filepath.Join(project.Dir, dir), 0o750))
		project.Write(filepath.Join(dir, "main.tf"), text)
	}
	project.Run("init")
	testenv.Lacks(t, project.Run("apply"), "Warning")

	edited := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(config) }
	onUpdate, onReplace := []string{"module_depends_on"}, []string{"id", "module_depends_on"}
	for _, change := range []struct {
		name, config string
		flags        []string
		gates        string   // the action on each gate
		disturbs     []string // the wirings whose users are replaced; nothing of the others may be in the plan
	}{
		{"timing", edited(`stable_for = "0s"`, `stable_for = "1ms"`), nil, "update", onUpdate},
		{"the end of a trial", edited(trial, ""), nil, "update", onUpdate},
		{"an expectation", edited(expectations...), nil, "update", onUpdate},
		{"triggers", edited(`"first"`, `"second"`), nil, "replace", onReplace},
		{"-replace", config, replaceFlags, "replace", onReplace},
		{"a move", edited(renames...) + moves, nil, "move", nil},
		// Here the data sources must wait. With the id, they would read the new target before its gate has opened.
		{"a new target", edited(targets...), nil, "update", []string{"target", "provider_host", "module_input", "module_depends_on"}},
	} {
		t.Run(change.name, func(t *testing.T) {
			project.Write("main.tf", change.config)
			actions := plannedChanges(t, project, change.flags...)
			for kind := range gates {
				testenv.Equal(t, actions["readiness_"+kind+".this"]+actions["readiness_"+kind+".renamed"], change.gates)
			}
			for name, wiring := range cells {
				touched := maps.Clone(actions)
				maps.DeleteFunc(touched, func(address, _ string) bool { return !strings.Contains(address, "."+name) })
				all := slices.Collect(maps.Values(touched))
				if !slices.Contains(change.disturbs, wiring) && len(all) > 0 {
					t.Errorf("%s should be left alone: %v", name, touched)
				} else if slices.Contains(change.disturbs, wiring) && (!slices.Contains(all, "read") || !slices.Contains(all, "replace")) {
					t.Errorf("%s should be deferred, and its user replaced: %v", name, touched)
				}
			}
		})
	}
}

// anotherTarget is only planned, and never asked.
func anotherTarget(target string) string {
	if before, _, isLocal := strings.Cut(target, "127.0.0.1:"); isLocal {
		return before + "127.0.0.1:1"
	}
	return target + "2"
}

func TestWorkspaceIDAtPlan(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	config := withToken()
	for name, host := range map[string]string{"in_host": ws.URL + "/?o=" + sim.WorkspaceID, "in_reply": ws.URL} {
		config += fmt.Sprintf(`
resource "readiness_workspace_gate" %q {
  host       = %q
  checks     = ["identity"]
  stable_for = "0s"
  triggers   = { run = "first" }
}
resource "terraform_data" %[1]q { triggers_replace = readiness_workspace_gate.%[1]s.workspace_id }
`, name, host)
	}
	project := testenv.NewProject(t, config)
	project.Run("apply")
	usersAfter := func(before, after string) [2]string {
		project.Write("main.tf", strings.ReplaceAll(config, before, after))
		actions := plannedChanges(t, project)
		testenv.NotEqual(t, actions["readiness_workspace_gate.in_reply"], "")
		return [2]string{actions["terraform_data.in_host"], actions["terraform_data.in_reply"]}
	}
	testenv.Equal(t, usersAfter(`"identity"`, `"jobs"`), [2]string{})
	// New triggers may mean a new workspace behind the same name, so the old reply says nothing.
	testenv.Equal(t, usersAfter(`"first"`, `"second"`), [2]string{"", "replace"})
}
