package write

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

const requirement = "readiness = {\nsource = \"readiness/readiness\"\nversion = \"~> 0.2\"\n}\n"

const requirementBlock = "terraform {\nrequired_providers {\n" + requirement + "}\n}\n"

func format(text string) string {
	return string(hclwrite.Format([]byte(strings.ReplaceAll(text, "\r\n", "\n"))))
}

// gateText is the gate for a sleep. A trial differs from the final gate only by arguments that plan nothing.
func gateText(wait *advice.Wait, isTrial bool) string {
	sleep := wait.Block
	copied := func(name string) string {
		if sleep.Attribute(name) == nil {
			return ""
		}
		return name + " = " + sleep.Text(sleep.Attribute(name))
	}
	trial, triggers := "", copied("triggers")
	if isTrial {
		trial = fmt.Sprintf("name = %q\ntrial_for = %s", wait.Address, sleep.Text(sleep.Attribute("create_duration")))
	}
	if triggers == "" {
		for _, key := range slices.Sorted(maps.Keys(wait.Proposal.Triggers)) {
			triggers += key + " = " + wait.Proposal.Triggers[key] + "\n"
		}
		triggers = "triggers = {\n" + triggers + "}"
	}
	parts := slices.DeleteFunc([]string{
		copied("count") + copied("for_each"), trial, strings.TrimSpace(wait.Proposal.Body), triggers, copied("depends_on"),
	}, func(part string) bool { return part == "" })
	return format(fmt.Sprintf("resource %q %q {\n%s\n}", wait.Gate, sleep.Labels[1], strings.Join(parts, "\n\n")))
}

// endedText is a trial's block as the final gate, with whatever a person has changed in it.
func endedText(trial *module.Block) string {
	whole := trial.Range()
	var cuts []splice
	for _, name := range []string{"name", "trial_for"} {
		cut := removing(trial.File.Source, trial.Body.Attributes[name].SrcRange)
		cuts = append(cuts, splice{cut.start - whole.Start.Byte, min(cut.end, whole.End.Byte-1) - whole.Start.Byte, ""})
	}
	return format(string(spliced(whole.SliceBytes(trial.File.Source), cuts)))
}

// splice replaces a range of a file's bytes.
type splice struct {
	start, end int
	text       string
}

func replacing(where hcl.Range, text string) splice {
	return splice{where.Start.Byte, where.End.Byte, text}
}

func appending(file *module.File, text string) splice {
	separator := "\n"
	if !bytes.HasSuffix(file.Source, []byte("\n")) {
		separator = "\n\n"
	}
	return splice{len(file.Source), len(file.Source), separator + text}
}

// removing also takes the blank lines that follow.
func removing(source []byte, where hcl.Range) splice {
	return splice{where.Start.Byte, len(source) - len(bytes.TrimLeft(source[where.End.Byte:], " \t\r\n")), ""}
}

// spliced gives the new text the source's line ends.
func spliced(source []byte, splices []splice) (result []byte) {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	at, isCRLF := 0, bytes.Contains(source, []byte("\r\n"))
	for _, s := range splices {
		if isCRLF {
			s.text = strings.ReplaceAll(s.text, "\n", "\r\n")
		}
		result, at = append(append(result, source[at:s.start]...), s.text...), s.end
	}
	return append(result, source[at:]...)
}

// requiring adds the provider to a required_providers block.
func requiring(source []byte, block *hclsyntax.Block) splice {
	entry := "    " + strings.ReplaceAll(strings.TrimSpace(format(requirement)), "\n", "\n    ")
	start, end := block.OpenBraceRange.End.Byte, block.CloseBraceRange.Start.Byte
	if block.OpenBraceRange.Start.Line == block.CloseBraceRange.Start.Line {
		inner := strings.TrimRight("\n    "+strings.TrimSpace(string(source[start:end])), " \n")
		return splice{start, end, inner + "\n" + entry + "\n  "}
	}
	end = len(bytes.TrimRight(source[:end], " \t\r\n"))
	return splice{end, end, "\n" + entry}
}

func nested(body *hclsyntax.Body, kind string) *hclsyntax.Block {
	for _, block := range body.Blocks {
		if block.Type == kind {
			return block
		}
	}
	return nil
}
