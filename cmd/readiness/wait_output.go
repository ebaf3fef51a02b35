package main

import (
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
)

// console writes results to standard output, and all else to standard error.
type console struct {
	cmd *cobra.Command
	env *gate.Environment
}

func (c console) line(text string) { c.cmd.PrintErrln(c.env.Secrets.Mask(text)) }

func (c console) message(kind string, message gate.Message) {
	c.line(strings.TrimSpace(kind + ": " + message.Summary + "\n\n" + message.Detail))
}

func (c console) warnings(messages []gate.Message) {
	for _, message := range messages {
		c.message("Warning", message)
		c.line("")
	}
}

func (c console) problems(problems config.Problems) {
	for _, problem := range problems {
		kind := "Error"
		if problem.Warning {
			kind = "Warning"
		}
		c.message(kind, gate.Message{Summary: problem.Summary, Detail: problem.Detail.Spell(c.env.Spelling)})
		c.line("")
	}
}

// results prints every result of the gate, with null for one that has no value.
func (c console) results(definition *gate.Definition, results config.Results) error {
	object := map[string]*ctyjson.SimpleJSONValue{}
	for _, output := range definition.AllOutputs() {
		object[output.Name] = nil
		if value, found := results[output.Name]; found {
			object[output.Name] = &ctyjson.SimpleJSONValue{Value: value}
		}
	}
	encoder := json.NewEncoder(c.cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	return encoder.Encode(object)
}
