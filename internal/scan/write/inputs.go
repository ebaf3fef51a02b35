package write

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

// inputReads lists what the callers' new arguments refer to, or returns an obstacle.
func (m *target) inputReads(c change) (reads []read, obstacle string) {
	for _, input := range c.Proposal.Inputs {
		needs := "The gate needs the new variable " + input.Name
		earlier, isShared := m.inputs[input.Name]
		if m.Index().Node("var."+input.Name) != nil || isShared && !maps.Equal(earlier.Values, input.Values) {
			return nil, needs + ", and that name is taken."
		}
		if len(m.Calls) == 0 {
			return nil, needs + ", and no call of its module is in sight."
		}
		for _, call := range m.Calls {
			caller := call.File.Module
			value, problems := hclsyntax.ParseExpression([]byte(input.Values[call]), "", hcl.InitialPos)
			switch {
			case problems.HasErrors():
				obstacle = "has no known value for it"
			case call.File.IsJSON || call.File.IsOverride:
				obstacle = "is in a JSON or override file"
			case !call.File.Scanned:
				obstacle = "is outside the scanned files"
			case caller.Incomplete:
				obstacle = "is beside a file that could not be read"
			case call.Attribute(input.Name) != nil:
				obstacle = "already sets it"
			}
			if obstacle != "" {
				return nil, needs + ", and " + call.Address() + " in " + call.File.Path + " " + obstacle + "."
			}
			for _, found := range module.References(value) {
				reads = append(reads, read{caller, found})
			}
		}
	}
	return reads, ""
}

// inputsOf lists each input once, though gates may share one.
func inputsOf(changes []change) (inputs []advice.Input) {
	seen := map[string]bool{}
	for _, c := range changes {
		for _, input := range c.Proposal.Inputs {
			if !seen[input.Name] {
				seen[input.Name], inputs = true, append(inputs, input)
			}
		}
	}
	return inputs
}

// declaration has no default, since a gate with a null target is not valid.
func declaration(input advice.Input) string {
	return format("variable " + quoted(input.Name) + " {\ndescription = " + quoted(input.Description) +
		"\ntype = string\n}\n")
}

// addInputs declares the variables beside the module's last one, and sets them in every call.
func (m *target) addInputs(r *revision, changes []change) {
	inputs, home := inputsOf(changes), changes[0].Block.File
	if len(inputs) == 0 {
		return
	}
	for _, block := range m.Blocks {
		if file := block.File; block.Type == "variable" && file.Scanned && !file.IsJSON && !file.IsOverride {
			home = file
		}
	}
	for _, input := range inputs {
		r.add(home, appendingToFile(string(home.Source), declaration(input)))
	}
	for _, call := range m.Calls {
		source, lines := string(call.File.Source), ""
		for _, input := range inputs {
			lines += input.Name + " = " + input.Values[call] + "\n"
		}
		r.add(call.File, appendingToBlock(source, call.Block, "\n", format(lines), lineEnd(source)))
	}
}
