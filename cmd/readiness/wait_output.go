package main

import (
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/probe"
)

// forCommand rewords the advice that names a part of Terraform.
var forCommand = strings.NewReplacer(
	"raise it in the timeouts block", "raise --timeout",
	"raise timeouts.delete", "raise --timeout",
	"Lower stable_for or raise timeout", "Lower --stable-for or raise --timeout",
	"raise grace or add a rule", "raise --grace or add a rule with --rules",
	"set ca_file in the provider block", "set --ca-file",
	"the provider's ca_file", "--ca-file",
	"Set token_wo, the provider's databricks block,", "Set --token-env, --token-file, --provider-databricks,",
	"the provider's databricks block", "--provider-databricks",
	"the provider's aws block", "--provider-aws",
	"on the gate or in the provider block", "in --aws or --provider-aws",
	"skip_drain or READINESS_SKIP_DRAIN", "READINESS_SKIP_DRAIN",
	"The next apply sends", "The next run sends",
	"Terraform silently drops a key that it does not know, so check the spelling. ", "",
	", which would be saved in state", "",
	" It is never saved, and changing it gives no diff.", "",
	" The values are saved in state.", "",
)

// console writes results to standard output, and all else to standard error.
type console struct {
	cmd     *cobra.Command
	secrets *probe.Redactor
}

func (c console) line(text string) { c.cmd.PrintErrln(forCommand.Replace(c.secrets.Mask(text))) }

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
		c.message(kind, gate.Message{Summary: problem.Summary, Detail: problem.Detail})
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
