package write_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/scan/rewrite"
	"terraform-provider-readiness/internal/testenv"
)

var asTrial, withDeferral = rewrite.Options{Trial: true}, rewrite.Options{AllowDeferral: true}

// outcome is the obstacles, the warnings and the new files, with each run of spaces as one.
func outcome(t *testing.T, options rewrite.Options, waits []*advice.Wait) string {
	t.Helper()
	options.Assess(waits)
	edits, texts, err := options.Plan(waits)
	testenv.NoError(t, err)
	for _, w := range waits {
		texts = append(texts, w.Obstacle)
	}
	for _, edit := range edits {
		texts = append(texts, "Wrote "+edit.Path, string(edit.After))
	}
	return strings.Join(strings.Fields(strings.Join(texts, "\n")), " ")
}

func sleepNamed(name, body string) string {
	return fmt.Sprintf("resource \"time_sleep\" %q {\n%s\n}\n", name, body)
}

func callOf(name, dir, body string) string {
	return fmt.Sprintf("module %q {\nsource = \"./%s\"\n%s\n}\n", name, dir, body)
}

func TestATrialTakesTheSleepsLength(t *testing.T) {
	const other = "\ndestroy_duration = \"1s\""
	for _, test := range []struct{ name, body, minWait, timeout string }{
		{"a", `create_duration = "1.5m"`, `"1.5m"`, `create = "6m30s"`},
		{"a", `create_duration = "0s"`, `"0s"`, `create = "5m"`},
		{"a", `create_duration = var.d`, `var.d`, `create = "5m${var.d}"`},
		{"a", `create_duration = "${var.n}s"`, `"${var.n}s"`, `create = "5m${var.n}s"`},
		{"a", `create_duration = var.d` + other, `var.d`, `create = "5m${coalesce(var.d, "0s")}"`},
		{"a", `create_duration = null` + other, "", `create = "5m"`},
		{"defers", `create_duration = "30s"`, `"30s"`, `create = "5m30s"`},
		{"drain", `destroy_duration = "10m"`, `"10m"`, `delete = "15m"`},
		{"drain", `create_duration = "9s"` + other, `"1s"`, `delete = "5m1s"`},
	} {
		got := outcome(t, asTrial, load(t, files{"main.tf": sleepNamed(test.name, test.body)}))
		testenv.Contains(t, got, `on_failure = "warn"`, test.timeout)
		if test.minWait == "" {
			testenv.Lacks(t, got, "min_wait")
		} else {
			testenv.Contains(t, got, "min_wait = "+test.minWait)
		}
	}
}

func TestAKeptSleepGivesUpOnlyWhatItsGateTakes(t *testing.T) {
	waits := load(t, files{"main.tf": sleepNamed("drain", "create_duration = \"9s\"\ndestroy_duration = \"1s\"")})
	testenv.Contains(t, outcome(t, asTrial, waits), `create_duration = "9s" destroy_duration = "0s"`,
		"ignore_changes = [destroy_duration]", "still waits its old time")
}

func TestAProposalsOwnSettings(t *testing.T) {
	with := func(options rewrite.Options, edit func(*advice.Wait)) string {
		waits := load(t, files{"main.tf": sleepNamed("a", "create_duration = \"30s\"\ndepends_on = [azurerm_a.b]") +
			`resource "azurerm_a" "b" { count = 2 }`})
		edit(waits[0])
		return outcome(t, options, waits)
	}
	got := with(rewrite.Options{}, func(w *advice.Wait) { w.Proposal.Indirect = true })
	testenv.Contains(t, got, `min_wait = "30s"`)
	testenv.Lacks(t, got, "on_failure", "timeouts")

	got = with(asTrial, func(w *advice.Wait) {
		w.Proposal.Body += "\nstable_for = \"10m\"\ntimeouts {\ncreate = \"1h\"\n}"
		w.Proposal.DependsOn, w.Proposal.Triggers = []string{"azurerm_a.b", "c.d"}, nil
	})
	testenv.Contains(t, got, `create = "15m30s"`, "depends_on = [c.d, azurerm_a.b]", "instance in azurerm_a.b")
	testenv.Lacks(t, got, "1h", "readiness:ignore")

	testenv.Contains(t, with(asTrial, func(w *advice.Wait) { w.Gate = "readiness_mount_cluster" }), "has no min_wait")
}

func TestTwoGatesMakeNoCycleTogether(t *testing.T) {
	waits := load(t, files{"main.tf": sleep + sleepNamed("b", "") +
		"resource \"x\" \"y\" { depends_on = [time_sleep.b] }\nresource \"x\" \"z\" { depends_on = [time_sleep.a] }"})
	waits[1].Proposal = &advice.Proposal{Body: "tcp = [{ address = x.z.address }]"}
	testenv.Contains(t, outcome(t, asTrial, waits), "would read x.z", "to = readiness_endpoint_gate.a")
}

func TestOnlyTheOutputAndTheCallBehindTheSleepMakeACycle(t *testing.T) {
	for address, isCycle := range map[string]bool{
		"module.late.passed": true, "module.late.own": false, "module.early.passed": false,
	} {
		waits := load(t, files{
			"main.tf":   sleep + callOf("late", "m", "v = time_sleep.a.id") + callOf("early", "m", "v = 1"),
			"m/main.tf": "variable \"v\" {}\noutput \"passed\" { value = var.v }\noutput \"own\" { value = 1 }",
		})
		waits[0].Proposal.Body = "tcp = [{ address = " + address + " }]"
		asTrial.Assess(waits)
		if strings.Contains(waits[0].Obstacle, "would read") != isCycle || waits[0].Rewritable == isCycle {
			t.Errorf("a gate that reads %s has the obstacle %q", address, waits[0].Obstacle)
		}
	}
}

func TestAGateWithNothingToFollowSaysSo(t *testing.T) {
	waits := load(t, files{"main.tf": sleep})
	waits[0].Proposal.Triggers = nil
	testenv.Contains(t, outcome(t, asTrial, waits), `It waits once. resource "readiness_endpoint_gate"`)
}

func TestInputs(t *testing.T) {
	child := sleep + `output "o" { value = time_sleep.a.id }`
	for name, test := range map[string]struct {
		content files
		want    []string
	}{
		"every call, beside the root's own gate": {
			files{"main.tf": sleep + "module \"a\" { source = \"./m\" }\n" + callOf("b", "n", "") +
				callOf("c", "m", "")},
			[]string{`"./m" host = w.s.url } module "b" { source = "./n" host = w.s.url }`, `variable "host"`,
				"new required variable host", `main.tf resource "readiness_endpoint_gate"`},
		},
		"a cycle": {
			files{"main.tf": callOf("a", "m", "") + callOf("b", "n", "") +
				`resource "w" "s" { v = [module.a.o, module.b.o] }`},
			[]string{"would read w.s"},
		},
		"a JSON caller": {
			files{"main.tf.json": `{"module": {"a": {"source": "./m"}}}`},
			[]string{"module.a in main.tf.json is in a JSON", "no call of its module is in sight"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.content["m/main.tf"], test.content["n/main.tf"] = child, child
			waits := load(t, test.content)
			for _, w := range waits {
				if m := w.Block.File.Module; m.Dir != "." {
					input := advice.Input{Name: "host", Values: map[*module.Block]string{}}
					for _, call := range m.Calls {
						input.Values[call] = "w.s.url"
					}
					w.Proposal.Body, w.Proposal.Inputs = "tcp = [{ address = var.host }]", []advice.Input{input}
				}
			}
			got := outcome(t, asTrial, waits)
			testenv.Contains(t, got, test.want...)
			testenv.Equal(t, strings.Contains(got, "Wrote"), len(test.want) > 2)
		})
	}
}

func TestRequiredVersion(t *testing.T) {
	const forbids, allows = "forbids that", "allows older ones"
	for limit, want := range map[string]string{
		"~> 1.5.0": forbids, "< 1.9": forbids, "1.8.5": forbids, ">= 0.13, <= 1.8.99": forbids,
		"~> 1.5": allows, "<= 1.9.0": allows, "!= 1.9.0": allows, "< 2": allows,
		">= 1.9": "", "1.10.3": "", "> 1.9.0, < 1.9.5": "", "~> 1.11.0": "",
	} {
		for _, file := range []string{"v.tf", "m/v.tf", "sibling/v.tf"} {
			got := outcome(t, asTrial, load(t, files{
				"main.tf": callOf("m", "m", "") + callOf("s", "sibling", ""), "m/main.tf": sleep, "sibling/main.tf": "",
				file: fmt.Sprintf("terraform { required_version = %q }", limit),
			}))
			if strings.Contains(got, forbids) != (want == forbids) ||
				strings.Contains(got, allows) != (want == allows) ||
				strings.Contains(got, "Wrote") == (want == forbids) {
				t.Errorf("%s in %s: want %q, got %s", limit, file, want, got)
			}
		}
	}
}

func TestACallersTestsGetTheirMocks(t *testing.T) {
	waits := load(t, files{
		"main.tf":   callOf("m", "m", "uri = azurerm_key_vault.v.vault_uri") + `resource "azurerm_key_vault" "v" {}`,
		"m/main.tf": sleep + `variable "uri" {}`, "tests/a.tofutest.hcl": "",
	})
	waits[0].Proposal.Body = "http = [{ url = var.uri }]"
	testenv.Contains(t, outcome(t, asTrial, waits), "The tests of the module in . ", `mock_provider "readiness" {}`,
		`mock_resource "azurerm_key_vault" { defaults = { vault_uri = "https://`)
}

const reader = `data "d" "e" {}` + usesData

func TestOnlyARealDeferralIsAnObstacle(t *testing.T) {
	const passes = "variable \"v\" {}\noutput \"o\" { value = var.v }"
	const provider = "provider \"p\" {\nalias = \"late\"\nhost = time_sleep.a.id\n}\n"
	for name, test := range map[string]struct {
		root, child string
		defers      bool
	}{
		"unused data": {callOf("m", "m", "depends_on = [time_sleep.a]"), `data "d" "e" {}`, false},
		"used data":   {callOf("m", "m", "depends_on = [time_sleep.a]"), reader, true},
		"the same call": {callOf("a", "m", "v = time_sleep.a.id") +
			callOf("r", "r", "depends_on = [module.a]"), passes, true},
		"another call": {callOf("a", "m", "v = time_sleep.a.id") + callOf("b", "m", "v = 1") +
			callOf("r", "r", "depends_on = [module.b]"), passes, false},
		"another alias": {provider + "resource \"p_q\" \"r\" {}\n" +
			callOf("r", "r", "depends_on = [p_q.r]"), "", false},
		"a passed alias": {provider + callOf("m", "m", "providers = { p = p.late }") +
			callOf("r", "r", "depends_on = [module.m]"), `resource "p_q" "r" {}`, true},
		"a condition": {"resource \"b\" \"c\" { v = time_sleep.a.id }\n" +
			"data \"d\" \"e\" {\nv = b.c.v\nlifecycle {\npostcondition {}\n}\n}" + usesData, "", true},
	} {
		t.Run(name, func(t *testing.T) {
			got := outcome(t, asTrial, load(t, files{
				"main.tf": sleep + test.root, "m/main.tf": test.child, "r/main.tf": reader,
			}))
			testenv.Equal(t, strings.Contains(got, "--allow-deferral"), test.defers)
			testenv.Equal(t, strings.Contains(got, "Wrote"), !test.defers)
		})
	}
}

func TestTheTargetsHaveEveryMoveAndComeInOrder(t *testing.T) {
	got := outcome(t, withDeferral, load(t, files{
		"main.tf": callOf("m", "m", "count = var.on ? 1 : 0") + callOf("r", "r", "depends_on = [module.m]") +
			sleepNamed("apart", "") + sleepNamed("late", "depends_on = [module.r]") +
			callOf("s", "r", "depends_on = [time_sleep.late]"),
		"m/main.tf": sleep, "r/main.tf": reader, "other/main.tf": callOf("m", "../m", "for_each = var.all") +
			callOf("r", "../r", "depends_on = [module.m]"),
	}))
	testenv.Contains(t, got, "-target=time_sleep.apart -target=readiness_endpoint_gate.apart",
		"'-target=module.m[0].time_sleep.a' '-target=module.m[0].readiness_endpoint_gate.a'",
		"terraform apply -target=readiness_endpoint_gate.late", "'-target=module.m[KEY].time_sleep.a'")
	testenv.Lacks(t, got, "time_sleep.late to", "-target=time_sleep.late")
}

func TestADraftHasItsMoveAndItsWarnings(t *testing.T) {
	waits := load(t, files{"main.tf": sleepNamed("a", "lifecycle { replace_triggered_by = [x.y] }") +
		sleepNamed("defers", "")})
	testenv.Contains(t, asTrial.Draft(waits[0]), "from = time_sleep.a", "create_before_destroy", "on_failure")
	testenv.Contains(t, asTrial.Draft(waits[1]), "# Keep the sleep")
	testenv.Lacks(t, asTrial.Draft(waits[1]), "moved")
}

func TestTheReportCountsWhatFlagsWouldAdd(t *testing.T) {
	waits := load(t, files{"main.tf": sleep + sleepNamed("b", "") + sleepNamed("c", "") +
		callOf("r", "r", "depends_on = [time_sleep.c]"), "r/main.tf": reader})
	waits[0].Proposal.Doubt, waits[0].Rule, waits[1].Ignored = "It may be early.", "some-rule", "On purpose."
	rewrite.Options{}.Assess(waits)
	var text strings.Builder
	testenv.NoError(t, report.Text(&text, report.Result{Waits: waits}, rewrite.Options{}.Draft))
	testenv.Contains(t, strings.Join(strings.Fields(text.String()), " "), "--trial writes 1 more",
		"--allow-deferral writes 1 more",
		"Rule: some-rule", "Ignored: On purpose.", "2 to replace", "1 ignored")
	testenv.Equal(t, report.Wrap("Warning: ", "Run:\n\ta  b\x1b\n\t  c"), "Warning: Run:\n    a  b\\x1b\n      c\n")
}
