package config_test

import (
	"testing"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/testenv"
)

func TestChanged(t *testing.T) {
	text := config.String(new(config.Value[string]), "a", config.Verbatim, "")
	table := config.StringMap(new(config.Map[string]), "a", config.Verbatim, "")
	fields := func(*struct{}) []config.Argument {
		return []config.Argument{text, config.String(new(config.Value[string]), "secret", config.Verbatim, "").WriteOnly()}
	}
	block := config.Block(new(config.Node), "a", "", fields(nil)...)
	blocks := config.Blocks(new(config.List[struct{}]), "a", fields, "")
	const x, y, xWithSecret = `{a = "x", secret = null}`, `{a = "y", secret = null}`, `{a = "x", secret = "s"}`

	for name, c := range map[string]struct {
		argument      config.Argument
		before, after string
		changed       bool
	}{
		"same":                          {text, `"x"`, `"x"`, false},
		"different":                     {text, `"x"`, `"y"`, true},
		"both null":                     {text, `null`, `null`, false},
		"added":                         {text, `null`, `""`, true},
		"removed":                       {text, `"x"`, `null`, true},
		"unknown":                       {text, `unknown`, `unknown`, true},
		"write-only":                    {text.WriteOnly(), `null`, `unknown`, false},
		"unknown entry":                 {table, `{k = unknown}`, `{k = unknown}`, true},
		"null to empty":                 {table, `null`, `{}`, true},
		"null to empty, when replacing": {table.Changing(config.Replace), `null`, `{}`, false},
		"new entry, when replacing":     {table.Changing(config.Replace), `{}`, `{k = "v"}`, true},
		"field of a block":              {block, x, y, true},
		"added block":                   {block, `null`, x, true},
		"secret in a block":             {block, x, xWithSecret, false},
		"secret in a repeated block":    {blocks, "[" + x + "]", "[" + xWithSecret + "]", false},
		"no blocks, null to empty":      {blocks, `null`, `[]`, false},
		"one more block":                {blocks, "[" + x + "]", "[" + x + "," + x + "]", true},
		"reordered blocks":              {blocks, "[" + x + "," + y + "]", "[" + y + "," + x + "]", true},
		"unknown block":                 {blocks, "[" + x + "]", "[unknown]", true},
	} {
		t.Run(name, func(t *testing.T) {
			arguments := []config.Argument{config.Bool(new(config.Value[bool]), "kept", ""), c.argument}
			want := []string{}
			if c.changed {
				want = []string{"a"}
			}
			changed := config.Changed(arguments, testenv.Object(t, "kept = true, a = "+c.before),
				testenv.Object(t, "kept = true, a = "+c.after))
			equal(t, config.Names(changed), want)
			equal(t, config.Names(arguments), []string{"kept", "a"})
		})
	}
}
