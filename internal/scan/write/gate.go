package write

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

// part is an argument or a nested block, with the comments above it, in it and after it.
type part struct {
	at                   hcl.Range
	text                 string
	above, inside, after string
}

func (p *part) String() string {
	if p == nil {
		return ""
	}
	return p.above + p.text + p.after + "\n"
}

// partsOf takes a block apart. The last result is the comments that follow all the parts.
func partsOf(block *module.Block, withComments bool) (map[string]*part, string) {
	parts := map[string]*part{}
	for name, attribute := range block.Body.Attributes {
		parts[name] = &part{at: attribute.Range()}
	}
	for _, inner := range block.Body.Blocks {
		parts[inner.Type] = &part{at: inner.Range()}
	}
	ordered := slices.SortedFunc(maps.Values(parts), func(a, b *part) int { return a.at.Start.Byte - b.at.Start.Byte })
	for _, p := range ordered {
		p.text = string(p.at.SliceBytes(block.File.Source))
	}
	if !withComments {
		return parts, ""
	}

	last := &part{at: block.CloseBraceRange}
	ordered = append(ordered, last)
	whole := block.Range()
	tokens, _ := hclsyntax.LexConfig(whole.SliceBytes(block.File.Source), "", whole.Start) // It has been parsed.
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment {
			continue
		}
		comment, at := strings.TrimRight(string(token.Bytes), "\r\n"), token.Range.Start
		next := slices.IndexFunc(ordered, func(p *part) bool { return p.at.End.Byte > at.Byte })
		switch {
		case ordered[next].at.ContainsOffset(at.Byte):
			ordered[next].inside += comment + "\n"
		case next > 0 && ordered[next-1].at.End.Line == at.Line:
			ordered[next-1].after += " " + comment
		default:
			ordered[next].above += comment + "\n"
		}
	}
	return parts, last.above
}

// gate is the new block, with LF line ends. It takes the sleep's comments only if it takes the sleep's place.
func (c change) gate() string {
	parts, closing := partsOf(c.Block, !c.keepsSleep)
	body := ""
	for _, name := range durations {
		if p := parts[name]; p != nil {
			body += p.above + p.inside
			if p.after != "" {
				body += p.after + "\n"
			}
		}
	}
	body += c.arguments()

	dependsOn, lifecycle := c.dependsOn(parts["depends_on"]), parts["lifecycle"].String()
	if !slices.Contains([]string{"time_sleep", "null_resource", "terraform_data"}, c.Block.Labels[0]) {
		// The provisioner ran after its own resource was made.
		addresses := append([]string{c.Block.Address()}, c.Proposal.DependsOn...)
		dependsOn = "depends_on = [" + strings.Join(addresses, ", ") + "]"
		delete(parts, "triggers")
	}
	if c.keepsSleep {
		lifecycle = ""
		if replacedBy := lifecycleArgument(c.Block.Block, "replace_triggered_by"); replacedBy != nil {
			lifecycle = "lifecycle {\nreplace_triggered_by = " + c.Block.Text(replacedBy.Expr) + "\n}"
		}
	}

	var sections []string
	repetition := parts["count"].String() + parts["for_each"].String()
	for _, section := range []string{repetition, body, c.triggers(parts["triggers"]), dependsOn, lifecycle, closing} {
		if section = strings.TrimSpace(section); section != "" {
			sections = append(sections, section+"\n")
		}
	}
	text := fmt.Sprintf("resource \"%s\" \"%s\" {\n%s}\n", c.Gate, c.name, strings.Join(sections, "\n"))
	if !hasTriggers(c.Block) && len(c.proposedTriggers()) == 0 {
		text = "# readiness:ignore No triggers, since it follows nothing with a known id. It waits once.\n" + text
	}
	return format(withLineEnd(text, "\n"))
}

// dependsOn is the sleep's own, with the proposal's.
func (c change) dependsOn(own *part) string {
	expression := c.Block.Attribute("depends_on")
	added := slices.DeleteFunc(slices.Clone(c.Proposal.DependsOn), func(address string) bool {
		return slices.ContainsFunc(module.References(expression), func(r module.Reference) bool {
			return r.Address == address && len(r.Steps) == 0
		})
	})
	list, isList := expression.(*hclsyntax.TupleConsExpr)
	switch {
	case len(added) == 0 || own != nil && !isList:
		return own.String()
	case own == nil:
		return "depends_on = [" + strings.Join(added, ", ") + "]"
	}
	var splices []splice
	for _, address := range added {
		s := prepending(string(c.Block.File.Source), list, address, "\n")
		splices = append(splices, inserting(s.start-own.at.Start.Byte, s.text))
	}
	if len(list.Exprs) == 0 {
		splices = []splice{inserting(splices[0].start, strings.Join(added, ", "))}
	}
	return own.above + spliced(own.text, splices...) + own.after
}

func hasTriggers(sleep *module.Block) bool {
	expression := sleep.Attribute("triggers")
	object, isObject := expression.(*hclsyntax.ObjectConsExpr)
	return expression != nil && sleep.Text(expression) != "null" && (!isObject || len(object.Items) > 0)
}

// typesWithID begin the resource types that are known to have an id that is not sensitive.
var typesWithID = regexp.MustCompile(
	`^(azurerm_|azuread_|azapi_|aws_iam_|databricks_mws_|null_resource$|terraform_data$)`)

// proposedTriggers falls back on the ids of what the sleep follows, if the gate would have no triggers.
// A wait on destroy does not, since replacing it would wait for something that is still in use.
func (c change) proposedTriggers() map[string]string {
	if len(c.Proposal.Triggers) > 0 || hasTriggers(c.Block) || c.Proposal.OnDestroy {
		return c.Proposal.Triggers
	}
	triggers := map[string]string{}
	for _, found := range module.References(c.Block.Attribute("depends_on")) {
		n := c.Block.File.Module.Index().Node(found.Address)
		if n == nil || n.Type != "resource" || !typesWithID.MatchString(n.Labels[0]) {
			continue
		}
		id := n.Address + ".id"
		if n.Attribute("count") != nil || n.Attribute("for_each") != nil {
			id = `join(",", [for instance in ` + n.Address + " : instance.id])"
		}
		triggers[strings.ReplaceAll(n.Address, ".", "_")] = id
	}
	return triggers
}

// triggers is the sleep's own, whose keys keep their values, with the proposal's.
func (c change) triggers(own *part) string {
	expression := c.Block.Attribute("triggers")
	object, _ := expression.(*hclsyntax.ObjectConsExpr)
	keys, values := map[string]bool{}, map[string]bool{}
	if object != nil {
		for _, item := range object.Items {
			key, _ := module.Constant(item.KeyExpr)
			keys[key], values[c.Block.Text(item.ValueExpr)] = true, true
		}
	}
	added := ""
	proposed := c.proposedTriggers()
	for _, key := range slices.Sorted(maps.Keys(proposed)) {
		if value := proposed[key]; !values[value] && !c.fixedTriggers {
			key = firstFree(key, func(key string) bool { return keys[key] })
			keys[key] = true
			added += objectKey(key) + " = " + value + "\n"
		}
	}
	if added == "" {
		return own.String()
	}
	if own == nil {
		return "triggers = {\n" + added + "}"
	}
	merged := "merge({\n" + added + "}, " + c.Block.Text(expression) + ")"
	if object != nil {
		text := c.Block.Text(object)
		merged = spliced(text, appending(text, 1, len(text)-1, "", added, "\n"))
	}
	return own.above + own.text[:expression.Range().Start.Byte-own.at.Start.Byte] + merged + own.after
}

func objectKey(key string) string {
	if hclsyntax.ValidIdentifier(key) && key != "for" {
		return key
	}
	return quoted(key)
}

func quoted(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

func firstFree(name string, inUse func(string) bool) string {
	free := name
	for n := 2; inUse(free); n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	return free
}

// isTaken says that the module declares the address, or has moved or removed it.
func isTaken(m *module.Module, address string) bool {
	isHistory := func(u module.Use) bool { return u.User.Type == "moved" || u.User.Type == "removed" }
	return m.Index().Node(address) != nil || slices.ContainsFunc(m.Index().Uses(address), isHistory)
}

// freeName leaves the name of another sleep to that sleep's gate.
func freeName(w *advice.Wait) string {
	m, own := w.Block.File.Module, w.Block.Labels[1]
	if !hclsyntax.ValidIdentifier(own) {
		own = "this"
	}
	return firstFree(own, func(name string) bool {
		return isTaken(m, w.Gate+"."+name) || name != own && isTaken(m, "time_sleep."+name)
	})
}
