package write_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/rewrite"
	"terraform-provider-readiness/internal/testenv"
)

const sleep = "resource \"time_sleep\" \"a\" {\n  create_duration = \"30s\"\n}\n"

const usesData = "\nresource \"u\" \"v\" { w = [data.d.e.id, data.d.f.id] }\n"

type files map[string]string

// load makes the files the working directory, and proposes the same gate for each sleep.
// A sleep's name says whether it defers, or whether its gate waits on destroy.
func load(t *testing.T, content files) (waits []*advice.Wait) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range content {
		testenv.NoError(t, os.MkdirAll(filepath.Dir(name), 0o750))
		testenv.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	modules, _, err := module.Load([]string{"."})
	testenv.NoError(t, err)
	for _, m := range modules {
		for _, block := range m.Blocks {
			if name, isSleep := strings.CutPrefix(block.Address(), "time_sleep."); isSleep {
				waits = append(waits, &advice.Wait{
					Address: block.Address(), Block: block, Advice: advice.Replace, Gate: "readiness_endpoint_gate",
					Defers:         strings.HasPrefix(name, "defers"),
					WaitsOnDestroy: block.Attribute("destroy_duration") != nil,
					Proposal: &advice.Proposal{
						Body: "tcp = [{ address = x.y.address }]", Triggers: map[string]string{"id": "x.y.id"},
						OnDestroy: name == "drain",
					},
				})
			}
		}
	}
	return waits
}

func plan(t *testing.T, waits []*advice.Wait) ([]rewrite.Edit, string) {
	t.Helper()
	rewrite.Options{}.Assess(waits)
	for _, w := range waits {
		testenv.Equal(t, w.Obstacle, "")
	}
	edits, warnings, err := rewrite.Options{}.Plan(waits)
	testenv.NoError(t, err)
	return edits, strings.Join(warnings, "\n")
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	testenv.NoError(t, err)
	return string(content)
}

func TestRewritesMatchTheirGoldenFiles(t *testing.T) {
	for _, name := range []string{"move", "keep"} {
		before, after := read(t, "testdata/"+name+".before"), read(t, "testdata/"+name+".after")
		testenv.Equal(t, string(hclwrite.Format([]byte(after))), after)
		for style, saved := range map[string]func(string) string{
			"LF":           func(text string) string { return text },
			"BOM and CRLF": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(name+" "+style, func(t *testing.T) {
				edits, _ := plan(t, load(t, files{"main.tf": saved(before), "other.tf": "locals   {\n}"}))
				testenv.Equal(t, len(edits), 1)
				testenv.NoError(t, rewrite.Apply(edits))
				testenv.Equal(t, read(t, "main.tf"), saved(after))
			})
		}
	}
}

func TestTheSleepStaysWhereAMoveWouldChangeSomething(t *testing.T) {
	for name, content := range map[string]files{
		"the whole object":   {"main.tf": sleep + `output "o" { value = time_sleep.a }`},
		"a quoted reference": {"main.tf": sleep + `resource "b" "c" { depends_on = ["time_sleep.a"] }`},
		"an import":          {"main.tf": sleep + "import {\nto = time_sleep.a\nid = \"1s,\"\n}"},
		"a test":             {"main.tf": sleep, "tests/a.tftest.hcl": "override_resource { target = time_sleep.a }"},
		"ignoring all":       {"main.tf": "resource \"time_sleep\" \"a\" {\nlifecycle { ignore_changes = all }\n}"},
		"every instance": {
			"main.tf": "resource \"time_sleep\" \"a\" { count = 2 }\nresource \"b\" \"c\" {\n" +
				"lifecycle { replace_triggered_by = [time_sleep.a] }\n}",
		},
		"another time": {
			"main.tf": sleep + "terraform {\nrequired_providers { time = { source = \"acme/time\" } }\n}",
		},
		"a move between keys": {
			"main.tf": "resource \"time_sleep\" \"a\" { count = 1 }\nmoved {\nfrom = time_sleep.a\n" +
				"to = time_sleep.a[0]\n}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			edits, _ := plan(t, load(t, content))
			testenv.Contains(t, string(edits[0].After), `create_duration = "0s"`,
				"depends_on = [readiness_endpoint_gate.a]")
			testenv.Lacks(t, string(edits[0].After), "to = readiness")
		})
	}
}

func TestObstacles(t *testing.T) {
	const call = "module \"m\" { source = \"./m\" }\n"
	for want, content := range map[string]files{
		"It is in a JSON file": {"main.tf.json": `{"resource": {"time_sleep": {"a": {"create_duration": "1s"}}}}`},
		"b.tf.json refers to it": {
			"main.tf": sleep, "b.tf.json": `{"output": {"o": {"value": "${time_sleep.a.id}"}}}`,
		},
		"c.tf.json refers to it": {
			"main.tf": sleep, "c.tf.json": `{"resource": {"b": {"c": {"depends_on": ["time_sleep.a"]}}}}`,
		},
		"is in a JSON file, where": {
			"main.tf": sleep, "b.tf.json": `{"terraform": {"required_providers": {"time": {"source": ` +
				`"hashicorp/time"}}}}`,
		},
		"override.tf refers to it": {"main.tf": sleep, "override.tf": `locals { a = time_sleep.a.id }`},
		"declares it too":          {"main.tf": sleep, "z_override.tf": sleep},
		"each read only one":       {"main.tf": sleep, "b.tf": "", "b.tofu": ""},
		"could not be read":        {"main.tf": sleep, "b.tf": "{"},
		"main.tf:4 reads its":      {"main.tf": sleep + `locals { a = time_sleep.a[*].create_duration }`},
		"It sets provider":         {"main.tf": `resource "time_sleep" "a" { provider = time.other }`},
		"a provisioner block":      {"main.tf": "resource \"time_sleep\" \"a\" {\nprovisioner \"local-exec\" {}\n}"},
		"readiness to acme/other": {
			"main.tf": sleep + "terraform {\nrequired_providers { readiness = { source = \"acme/other\" } }\n}",
		},
		"would read x.y": {
			"main.tf": sleep + "locals { a = time_sleep.a.id }\nresource \"x\" \"y\" { name = local.a }",
		},
		"module.near in main.tf": {
			"main.tf": sleep + "resource \"b\" \"c\" { d = time_sleep.a.id }\nmodule \"near\" {\n" +
				"source = \"a/b/c\"\ndepends_on = [b.c]\n}",
		},
		"data.d.e in m/main.tf": {
			"main.tf":   sleep + "module \"m\" {\nsource = \"./m\"\nv = time_sleep.a.id\n}",
			"m/main.tf": "variable \"v\" {}\ndata \"d\" \"e\" { depends_on = [var.v] }" + usesData,
		},
		"data.d.f in main.tf": {
			"m/main.tf": sleep + `output "o" { value = time_sleep.a.id }`,
			"main.tf":   call + "locals { l = module.m.o }\ndata \"d\" \"f\" { depends_on = [local.l] }" + usesData,
		},
		"data.d.e in main.tf": {
			"m/main.tf": sleep, "main.tf": call + `data "d" "e" { depends_on = [module.m] }` + usesData,
		},
		"module.far in main.tf": {
			"m/m/main.tf": sleep, "m/main.tf": call,
			"main.tf": call + "module \"far\" {\nsource = \"a/b/c\"\ndepends_on = [module.m]\n}",
		},
	} {
		t.Run(want, func(t *testing.T) {
			waits := load(t, content)
			rewrite.Options{}.Assess(waits)
			testenv.Contains(t, waits[0].Obstacle, want)
			testenv.Contains(t, rewrite.Options{}.Draft(waits[0]), `resource "readiness_endpoint_gate"`, "id = x.y.id")
			edits, _, err := rewrite.Options{}.Plan(waits)
			testenv.NoError(t, err)
			testenv.Equal(t, len(edits), 0)
		})
	}
}

func TestAnUnrelatedOutputIsNoObstacle(t *testing.T) {
	edits, _ := plan(t, load(t, files{
		"m/main.tf": sleep + `output "o" { value = 1 }`,
		"main.tf": "module \"m\" { source = \"./m\" }\nlocals { l = module.m.o }\n" +
			"data \"d\" \"e\" { depends_on = [local.l] }" + usesData,
	}))
	testenv.Equal(t, len(edits), 1)
}

func TestTheProviderIsRequiredOnce(t *testing.T) {
	const entry = "    readiness = {\n      source = \"readiness/readiness\"\n    }\n"
	for before, after := range map[string]string{
		"terraform {}": "terraform {\n  required_providers {\n" + entry + "  }\n}",
		"terraform { required_version = \"> 1\" }\n": "terraform {\n" +
			"  required_version = \"> 1\"\n\n  required_providers {\n" + entry + "  }\n}\n",
		"terraform {}\nterraform {\n  required_providers { time = \"1\" }\n}\n": "terraform {}\nterraform {\n" +
			"  required_providers {\n    time = \"1\"\n" + entry + "  }\n}\n",
		testenv.Requirement: testenv.Requirement,
	} {
		edits, _ := plan(t, load(t, files{"main.tf": sleep, "versions.tf": before}))
		testenv.NoError(t, rewrite.Apply(edits))
		testenv.Equal(t, read(t, "versions.tf"), after)
		testenv.Lacks(t, read(t, "main.tf"), "required_providers")
	}
}

func TestOnlyAChildModuleWarnsItsCallers(t *testing.T) {
	_, warnings := plan(t, load(t, files{"main.tf": sleep + `module "m" { source = "./m" }`, "m/main.tf": sleep}))
	testenv.Equal(t, warnings, "The callers of the module in m will need the provider readiness/readiness, "+
		"and must run init again.")
}

func TestATriggersKeyStaysText(t *testing.T) {
	waits := load(t, files{"main.tf": sleep})
	waits[0].Proposal.Triggers = map[string]string{`${a}"`: "1"}
	testenv.Contains(t, rewrite.Options{}.Draft(waits[0]), `"$${a}\"" = 1`)
}

func TestGitAppliesTheDiff(t *testing.T) {
	for name, content := range map[string]string{
		"main.tf":    strings.TrimSpace(sleep),
		"a b/c d.tf": "\uFEFF" + strings.ReplaceAll(read(t, "testdata/move.before"), "\n", "\r\n"),
		"é\"\x1b.tf": read(t, "testdata/keep.before"),
	} {
		t.Run(name, func(t *testing.T) {
			edits, _ := plan(t, load(t, files{name: content}))
			git := exec.Command("git", "apply")
			git.Stdin = strings.NewReader(edits[0].Diff())
			if output, err := git.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			testenv.Equal(t, read(t, name), string(edits[0].After))
		})
	}
}

func TestApplyWritesAllOrNothingThroughLinks(t *testing.T) {
	load(t, files{"real": "1", "b.tf": "edited"})
	testenv.NoError(t, os.Chmod("real", 0o640))
	testenv.NoError(t, os.Symlink("real", "a.tf"))
	edits := []rewrite.Edit{
		{Path: "a.tf", Before: []byte("1"), After: []byte("2")},
		{Path: "b.tf", Before: []byte("1"), After: []byte("2")},
	}

	if err := rewrite.Apply(edits); err == nil || !strings.Contains(err.Error(), "b.tf has changed") {
		t.Fatalf("got %v", err)
	}
	testenv.Equal(t, read(t, "real")+read(t, "b.tf"), "1edited")

	testenv.NoError(t, rewrite.Apply(edits[:1]))
	testenv.Equal(t, read(t, "real"), "2")
	info, err := os.Stat("real")
	testenv.NoError(t, err)
	testenv.Equal(t, info.Mode(), 0o640)
	left, err := os.ReadDir(".")
	testenv.NoError(t, err)
	testenv.Equal(t, len(left), 3)
}
