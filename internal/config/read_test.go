package config_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/testenv"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

type rule struct{ after config.Value[time.Duration] }

func (r *rule) arguments() []config.Argument {
	return []config.Argument{config.String(&r.after, "after", config.Duration, "").Required()}
}

// sample has one argument of each kind.
type sample struct {
	name            config.Value[string]
	flag            config.Value[bool]
	status          config.Value[int]
	codes           config.List[int]
	hosts           config.List[string]
	headers, labels config.Map[string]
	block           config.Node
	inBlock         rule
	blocks          config.List[rule]

	root     config.Node
	problems config.Problems
	nodes    map[string]config.Node
}

func read(t *testing.T, text string) *sample {
	t.Helper()
	s := &sample{nodes: map[string]config.Node{}}
	arguments := []config.Argument{
		config.String(&s.name, "name", config.NonBlank, ""),
		config.Bool(&s.flag, "flag", ""),
		config.Int(&s.status, "status", config.HTTPStatus, ""),
		config.Ints(&s.codes, "codes", config.HTTPStatus, "").NonEmpty(),
		config.Strings(&s.hosts, "hosts", config.NonBlank, ""),
		config.StringMap(&s.headers, "headers", config.NonBlank, ""),
		config.StringMap(&s.labels, "labels", config.NonBlank, "").AllowNullElements(),
		config.Block(&s.block, "block", "", s.inBlock.arguments()...),
		config.Blocks(&s.blocks, "blocks", (*rule).arguments, ""),
	}
	s.root = config.Read(testenv.Object(t, text), arguments, &s.problems)

	nodes := []config.Node{s.inBlock.after.Node}
	for _, argument := range arguments {
		nodes = append(nodes, argument.Node())
	}
	for _, item := range s.hosts.Items {
		nodes = append(nodes, item.Node)
	}
	for entry := range maps.Values(s.headers.Entries) {
		nodes = append(nodes, entry.Node)
	}
	for _, item := range s.blocks.Items {
		nodes = append(nodes, item.Node, item.Get().after.Node)
	}
	for _, node := range nodes {
		s.nodes[node.Path().String()] = node
	}
	return s
}

func describe(n config.Node) string {
	var words []string
	for word, applies := range map[string]bool{
		"null": n.IsNull(), "unknown": n.IsUnknown(), "known": n.IsKnown(), "invalid": n.IsInvalid(),
		"partial": n.HasUnknown() && !n.IsUnknown(), "empty": n.IsEmpty() && !n.IsNull(),
	} {
		if applies {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func TestNullUnknownAndInvalidAreToldApart(t *testing.T) {
	const null, unknown, valid, invalid, partial, empty = "null", "unknown", "known", "invalid known", "known partial",
		"empty known"
	type states = map[string]string
	cases := map[string]states{
		``: {"name": null, "hosts": null, "headers": null, "block": null,
			"block.after": null, "blocks": null},
		`name = null`:                              {"name": null},
		`name = unknown`:                           {"name": unknown},
		`name = " "`:                               {"name": invalid},
		`name = "a", flag = false`:                 {"name": valid, "flag": valid},
		`hosts = unknown, headers = unknown`:       {"hosts": unknown, "headers": unknown},
		`hosts = [], headers = {}`:                 {"hosts": empty, "headers": empty},
		`hosts = ["a", unknown]`:                   {"hosts": partial, "hosts[0]": valid, "hosts[1]": unknown},
		`hosts = ["a", ""]`:                        {"hosts": invalid, "hosts[0]": valid, "hosts[1]": invalid},
		`hosts = [null]`:                           {"hosts": invalid, "hosts[0]": "invalid null"},
		`headers = {a = "x", b = unknown}`:         {"headers": partial, `headers["a"]`: valid, `headers["b"]`: unknown},
		`headers = {a = "x", b = ""}`:              {"headers": invalid, `headers["a"]`: valid, `headers["b"]`: invalid},
		`labels = {a = null}`:                      {"labels": empty},
		`labels = {a = unknown}`:                   {"labels": partial},
		`codes = []`:                               {"codes": invalid},
		`codes = unknown`:                          {"codes": unknown},
		`codes = [unknown]`:                        {"codes": partial},
		`block = unknown`:                          {"block": unknown, "block.after": unknown},
		`block = {after = unknown}`:                {"block": partial, "block.after": unknown},
		`block = {after = "x"}`:                    {"block": invalid, "block.after": invalid},
		`block = {after = "1s"}`:                   {"block": valid, "block.after": valid},
		`blocks = unknown`:                         {"blocks": unknown},
		`blocks = []`:                              {"blocks": empty},
		`blocks = [unknown]`:                       {"blocks": partial, "blocks[0]": unknown, "blocks[0].after": unknown},
		`blocks = [{after = unknown}]`:             {"blocks": partial, "blocks[0]": partial, "blocks[0].after": unknown},
		`blocks = [{after = "1s"}, {after = "x"}]`: {"blocks": invalid, "blocks[0]": valid, "blocks[1].after": invalid},
	}
	for text, want := range cases {
		t.Run(text, func(t *testing.T) {
			s := read(t, text)
			got := states{}
			for path := range want {
				if node, found := s.nodes[path]; found {
					got[path] = describe(node)
				}
			}
			equal(t, got, want)
			refused := strings.Contains(strings.Join(slices.Collect(maps.Values(want)), " "), "invalid")
			equal(t, s.root.IsInvalid(), refused)
			equal(t, s.problems.Err() != nil, refused)
			equal(t, s.root.HasUnknown(), strings.Contains(text, "unknown"))
		})
	}
}

func TestProblemsNameTheirPlace(t *testing.T) {
	for _, c := range []struct{ text, path, reason string }{
		{`name = ""`, "name", "name is not valid: it is empty. Give a value, or leave it out."},
		{`name = []`, "name", "must be a string"},
		{`flag = "maybe"`, "flag", "must be a bool"},
		{`status = 200.5`, "status", "whole number"},
		{`status = 1e30`, "status", "whole number"},
		{`codes = [200, 99]`, "codes[1]", "not an HTTP status"},
		{`codes = []`, "codes", "would check nothing"},
		{`codes = 200`, "codes", "must be a list"},
		{`hosts = ["a", null]`, "hosts[1]", "it is null"},
		{`headers = {Host = ""}`, `headers["Host"]`, "it is empty"},
		{`headers = {Host = null}`, `headers["Host"]`, "it is null"},
		{`labels = ["a"]`, "labels", "{ name = value }"},
		{`block = "a"`, "block", "{ name = value }"},
		{`block = {after = "5"}`, "block.after", "no unit"},
		{`block = {}`, "block", "it needs after"},
		{`blocks = [{after = "1s"}, {after = "5"}]`, "blocks[1].after", "no unit"},
		{`blocks = [{after = "1s"}, {}]`, "blocks[1]", "it needs after"},
		{`blocks = [null]`, "blocks[0]", "it is null"},
		{`namo = "a"`, "", `Did you mean "name"?`},
		{`block = {after = "1s", aftr = "1s"}`, "block", `Did you mean "after"?`},
		{`blocks = [{after = "1s", After = "1s"}]`, "blocks[0]", "must be in lower case"},
	} {
		t.Run(c.text, func(t *testing.T) {
			s := read(t, c.text)
			if len(s.problems) != 1 || !strings.Contains(message.Spell(s.problems[0].Detail, message.HCL), c.reason) {
				t.Fatalf("got %v, want one problem with %q", s.problems, c.reason)
			}
			equal(t, s.problems[0].Path.String(), c.path)
			equal(t, s.root.IsInvalid(), true)
		})
	}
}

func TestRequired(t *testing.T) {
	const missing = "after is not valid: it is required."
	for text, want := range map[string][]string{``: {missing}, `after = null`: {missing}, `after = unknown`: nil,
		`after = "1s"`: nil} {
		t.Run(text, func(t *testing.T) {
			var problems config.Problems
			root := config.Read(testenv.Object(t, text), new(rule).arguments(), &problems)
			equal(t, details(problems), want)
			equal(t, root.IsInvalid(), want != nil)
		})
	}
}

func details(problems config.Problems) (texts []string) {
	for _, problem := range problems {
		texts = append(texts, message.Spell(problem.Detail, message.HCL))
	}
	return texts
}

func TestValuesAreParsed(t *testing.T) {
	s := read(t, `name = " a ", flag = true, status = "204", codes = [200, 404], labels = {a = "x", b = null},
		block = {after = "1m"}, blocks = [{after = "1s"}, {after = "2s"}]`)
	equal(t, s.problems.Err(), nil)
	equal(t, s.name.Or("default"), "a")
	equal(t, s.flag.Pointer(), new(true))
	equal(t, s.status.Get(), 204)
	equal(t, s.codes.Values(), []int{200, 404})
	equal(t, s.labels.Values(), map[string]string{"a": "x"})
	equal(t, s.inBlock.after.Get(), time.Minute)
	equal(t, s.blocks.Values()[1].after.Get(), 2*time.Second)
}

func TestOnlyAValidValueDisplacesTheDefault(t *testing.T) {
	for _, text := range []string{``, `status = unknown`, `status = 99`} {
		t.Run(text, func(t *testing.T) {
			status := read(t, text).status
			equal(t, status.Get(), 0)
			equal(t, status.Or(200), 200)
			equal(t, status.Pointer(), nil)
		})
	}
}

func TestConflictsNeedBothValues(t *testing.T) {
	for text, want := range map[string][]string{
		`name = "a", flag = false`:     {"name is not valid: it cannot be set together with flag. Remove one of the two."},
		`name = "a"`:                   nil,
		`name = "a", flag = unknown`:   nil, // It may still turn out null.
		`name = unknown, flag = false`: nil,
	} {
		t.Run(text, func(t *testing.T) {
			s := read(t, text)
			s.name.ConflictsWith(s.flag.Node)
			equal(t, details(s.problems), want)
		})
	}
}

func TestWarningsAreNotErrorsAndRepeatsAreDropped(t *testing.T) {
	s := read(t, `name = "a"`)
	s.name.Warn("Short name", "It is short.")
	equal(t, s.problems.Err(), nil)
	s.name.Errorf("it is taken")
	s.name.Errorf("it is taken")
	equal(t, details(s.problems), []string{"It is short.", "name is not valid: it is taken."})
	equal(t, s.problems.Err().Error(), "name is not valid: it is taken.")
}
