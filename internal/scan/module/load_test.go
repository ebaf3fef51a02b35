package module_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/testenv"
)

const loadedSleep = "resource \"time_sleep\" \"a\" {\n  create_duration = \"30s\"\n}\n"

func enterTree(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, content := range files {
		testenv.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testenv.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

func mustLoad(t *testing.T, dirs ...string) ([]*module.Module, string) {
	modules, problems, err := module.Load(dirs)
	testenv.NoError(t, err)
	return modules, listProblems(problems)
}

func listProblems(problems []module.Problem) (text string) {
	for _, problem := range problems {
		text += fmt.Sprintf("%s:%d %s\n", filepath.ToSlash(problem.File), problem.Line, problem.Message)
	}
	return text
}

func listScanned(modules []*module.Module) string {
	var paths []string
	for _, m := range modules {
		for _, file := range m.Files {
			if file.Scanned {
				paths = append(paths, filepath.ToSlash(file.Path))
			}
		}
	}
	return strings.Join(paths, " ")
}

func TestLoadFindsEachFileOnce(t *testing.T) {
	enterTree(t, map[string]string{
		"a/x.tf": `module "m" { source = "../lib" }`, "a/x.tofu": loadedSleep, "a/b/y.tofu.json": "{}",
		"a/b/z_override.tf.json": "{}",
		"lib/main.tf":            `module "back" { source = "../a/" }`, "lib/bad.tf": "{",
		"a/.terraform/m/x.tf": "{", "a/node_modules/x.tf": "{", "a/.#x.tf": "{", "a/x.tf~": "{", "a/#x.tf#": "{",
		"a/x.json": "{",
	})
	absolute, err := filepath.Abs("a")
	testenv.NoError(t, err)
	modules, problems := mustLoad(t, "a/b", "a", absolute, "./a/x.tf")
	testenv.Equal(t, problems, "")
	testenv.Equal(t, listScanned(modules), "a/x.tf a/x.tofu a/b/y.tofu.json a/b/z_override.tf.json")
	a, lib := modules[0], modules[2]
	testenv.Equal(t, a.Children["m"], lib)
	testenv.Equal(t, lib.Children["back"], a)
	testenv.Equal(t, lib.Calls[0], a.Blocks[0])
	if lib.Scanned || !lib.Incomplete {
		t.Errorf("lib has Scanned %t and Incomplete %t, want false and true", lib.Scanned, lib.Incomplete)
	}
	if file := modules[1].Files[1]; !file.IsOverride {
		t.Errorf("%s is not marked as an override", file.Path)
	}

	modules, _ = mustLoad(t, "a/x.tofu")
	testenv.Equal(t, listScanned(modules), "a/x.tofu")
	for _, bad := range []string{"missing", "a/x.json"} {
		_, _, err = module.Load([]string{bad})
		testenv.Contains(t, fmt.Sprint(err), "cannot scan "+bad)
	}
}

func TestLoadKeepsTheBytes(t *testing.T) {
	source := "\ufeff" + strings.ReplaceAll("# é\n"+loadedSleep, "\n", "\r\n")
	enterTree(t, map[string]string{"x.tf": source})
	modules, _ := mustLoad(t, ".")
	block := modules[0].Blocks[0]
	testenv.Equal(t, string(block.File.Source), source)
	testenv.Equal(t, block.Text(block.Attribute("create_duration")), `"30s"`)
	testenv.Equal(t, block.Line, 2)
}

func TestLoadReportsABadFileAndGoesOn(t *testing.T) {
	many := func(text string) string { return strings.Repeat(text, 20_000) }
	const deep = "1 The nesting is over the limit of 1000"
	for name, test := range map[string][2]string{
		"syntax.tf":      {"\n\na = = 1", "3 The file does not parse"},
		"labels.tf":      {"\nresource \"a\" {}", "2 The file does not parse: this resource block has 1"},
		"utf16.tf":       {"\xff\xfea\x00", "1 The file looks like UTF-16"},
		"big.tf":         {strings.Repeat(" ", module.MaxFileBytes+1), "1 The file is over the limit of 2 MiB"},
		"big.tf.json":    {`{"//": "` + strings.Repeat("a", module.MaxFileBytes) + `"}`, "over the limit of 2 MiB"},
		"dense.tf":       {"a = " + strings.Repeat("[", module.MaxFileBytes-4), "1 The file is over the limit of 700000 words"},
		"dense.tf.json":  {`{"locals": {"a": "${` + strings.Repeat("(", 2_000_000) + `}"}}`, "700000 words"},
		"label.tf.json":  {`{"module": {"` + many("a") + `": {}}}`, "1 A name is over the limit"},
		"cr.tf":          {strings.ReplaceAll(loadedSleep, "\n", "\r"), "1 The file's lines end in CR alone"},
		"cr-comment.tf":  {"# a\rlocals {}\r\n", "1 The file's lines end in CR alone"},
		"brackets.tf":    {"a = " + many("["), deep},
		"mismatched.tf":  {"a = " + many("(]"), deep},
		"unary.tf":       {"a = " + many("!-") + "1", deep},
		"for.tf":         {"a = {for b in c : b => " + many("!\n") + "1}", "The nesting"},
		"conditional.tf": {"a = " + many("b ? c : ") + "1", deep},
		"splat.tf":       {"a = b" + many("[*]"), deep},
		"template.tf":    {"a = " + many(`"${`), deep},
		"if.tf":          {`a = "` + many("%{if b}") + `"`, deep},
		"heredoc.tf":     {"a = <<E\n" + many("a line of some length\n") + "E\n", "A string is over the limit"},
		"deep.tf.json":   {many("["), "exceeded max depth"},
		"nested.tf.json": {`{"locals": {"a": ` + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + "}}", deep},
		"empty.tf.json":  {"", "1 The file does not parse as JSON"},
		"no-mark.tf":     {"a\x00=\x001\x00", "1 The file does not parse"},
		"inner.tf.json":  {`{"locals": {"a": "${` + many("(") + `}"}}`, deep},
		"syntax.tf.json": {"{\n\"locals\": {\n\"a\": 1,,\n}}", "3 The file does not parse as JSON"},
		"shape.tf.json":  {"{\n\"resource\": {\"a\": 1}}", "2 The file does not parse"},
		"string.tf.json": {"{\"locals\":\n\n\n{\"a\": \"${1 +}\"}}", "4 The file does not parse"},
	} {
		t.Run(name, func(t *testing.T) {
			enterTree(t, map[string]string{name: test[0], "good.tf": loadedSleep})
			modules, problems := mustLoad(t, ".")
			testenv.Contains(t, problems, name+":", test[1])
			testenv.Equal(t, listScanned(modules), "good.tf")
			if !modules[0].Incomplete {
				t.Error("the module is not marked as incomplete")
			}
		})
	}
}

func TestLoadTakesWideFiles(t *testing.T) {
	many := func(text string) string { return strings.Repeat(text, 2*module.MaxNesting) }
	enterTree(t, map[string]string{"x.tf": "a = [" + many("-b[0],") + "]\nb = {\n" + many("c = !d # e\n") +
		"}\nc = \"" + many("%{if a}${-b}%{endif}") + "\"\n"})
	_, problems := mustLoad(t, ".")
	testenv.Equal(t, problems, "")
}

func TestLoadPassesOverTheWhiteSpaceInJSON(t *testing.T) {
	enterTree(t, map[string]string{"x.tf.json": "{\r" + strings.Repeat(" ", module.MaxFileBytes) + `"locals": {}}`})
	modules, problems := mustLoad(t, ".")
	testenv.Equal(t, problems, "")
	testenv.Equal(t, len(modules[0].Blocks), 1)
}

func TestLoadReadsJSON(t *testing.T) {
	enterTree(t, map[string]string{"x.tf.json": "\ufeff" + `{
  "//": "a comment",
  "variable": {"v": {"type": "list(string)", "default": ["${not a template"]}},
  "locals": [{"a": "${var.v}", "none": null}, {"b": {"//": "no", "k": "say \"${f(\"x\")}\"\n$${y} \\"}}],
  "resource": [{"null_resource": {
    "n": {
      "depends_on": ["a.b", "${c.d}"],
      "lifecycle": {"ignore_changes": "all"},
      "provisioner": [{"local-exec": {"command": "sleep 5", "when": "destroy"}}],
      "dynamic": {"d": {"for_each": [1.5, true, null], "content": {}}}
    }
  }}]
}`})
	modules, problems := mustLoad(t, ".")
	testenv.Equal(t, problems, "")
	m := modules[0]
	resource := m.Index().Node("null_resource.n")
	testenv.Equal(t, resource.Line, 6)
	var references []string
	for _, reference := range resource.References() {
		references = append(references, reference.Argument+" "+reference.Address)
	}
	testenv.Equal(t, strings.Join(references, ", "), "depends_on a.b, depends_on c.d")
	provisioner := resource.Body.Blocks[1]
	testenv.Equal(t, provisioner.Labels[0], "local-exec")
	testenv.Equal(t, resource.Text(provisioner.Body.Attributes["command"].Expr), `"sleep 5"`)
	testenv.Equal(t, resource.Text(provisioner.Body.Attributes["when"].Expr), "destroy")
	local := m.Index().Node("local.a")
	testenv.Equal(t, local.Text(local.Value), "var.v")
	testenv.Equal(t, local.Text(local.Attribute("none")), "null")
}

func TestJSONValuesAreWorkedOut(t *testing.T) {
	enterTree(t, map[string]string{"x.tf.json": `{
  "variable": {"v": {"type": "map(number)", "default": {"n": 30}}},
  "locals": {"a": "\u00e9\n${var.v[\"n\"]}s $${b}"}
}`})
	modules, _ := mustLoad(t, ".")
	value, _ := modules[0].Evaluate(modules[0].Index().Node("local.a").Value)
	testenv.Equal(t, value, "é\n30s ${b}")
}

func TestLoadNamesTheRuleOfEachProblem(t *testing.T) {
	enterTree(t, map[string]string{"a.tf": "\xfe\xff\x00a", "b.tf": "{", "c.tf": "a = " + strings.Repeat("(", 2000)})
	_, problems, err := module.Load([]string{"."})
	testenv.NoError(t, err)
	var rules []string
	for _, problem := range problems {
		rules = append(rules, problem.Rule)
	}
	testenv.Equal(t, strings.Join(rules, " "), "unreadable syntax over-limit")
}

func TestIndexListsEachUseInOrder(t *testing.T) {
	enterTree(t, map[string]string{"x.tf": `
locals { l = [a.b[0].id, [for a in var.v : a.b]] }
resource "c" "d" {
  z          = resource.a.b[*].name
  depends_on = ["a.b"]
}
moved { from = a.b }
`})
	modules, _ := mustLoad(t, ".")
	var got string
	for _, u := range modules[0].Index().Uses("a.b") {
		got += fmt.Sprintf("%s %q %q plain=%t\n", u.User.Address, u.Argument, u.Steps, u.IsPlain())
	}
	testenv.Equal(t, got, `local.l "" ["" "id"] plain=true
local.l "" [] plain=false
c.d "z" ["" "name"] plain=true
c.d "depends_on" [] plain=false
moved. "from" [] plain=true
`)
}
