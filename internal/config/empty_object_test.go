package config_test

import (
	"testing"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/testenv"
)

func TestAnObjectThatSetsNothingWarns(t *testing.T) {
	fields := func(names *config.List[string]) []config.Argument {
		return []config.Argument{config.Strings(names, "names", config.NonBlank, "")}
	}
	for text, want := range map[string][]string{
		`object = {}`:                     {"object sets nothing"},
		`object = {names = null}`:         {"object sets nothing"},
		`objects = [{names = ["a"]}, {}]`: {"objects[1] sets nothing"},
		`object = {name = ["a"]}`:         {"Invalid object"},
		`refused = {}`:                    {"Invalid refused"},
		`object = null, objects = []`:     nil,
		`object = {names = []}`:           nil,
		`object = {names = unknown}`:      nil,
		`object = unknown`:                nil,
		`objects = [unknown]`:             nil,
		`block = {}, blocks = [{}]`:       nil,
	} {
		t.Run(text, func(t *testing.T) {
			var problems config.Problems
			var refused config.Node
			config.Read(testenv.Object(t, text), []config.Argument{
				config.Object(new(config.Node), "object", "", fields(new(config.List[string]))...),
				config.Object(&refused, "refused", "", fields(new(config.List[string]))...),
				config.Block(new(config.Node), "block", "", fields(new(config.List[string]))...),
				config.Objects(new(config.List[config.List[string]]), "objects", fields, ""),
				config.Blocks(new(config.List[config.List[string]]), "blocks", fields, ""),
			}, &problems)
			if refused.IsKnown() {
				refused.Errorf("it needs names")
			}
			var got []string
			for _, problem := range problems {
				got = append(got, problem.Summary)
				equal(t, problem.Warning, problem.Summary == problem.Path.String()+" sets nothing")
			}
			equal(t, got, want)
		})
	}
}
