package write

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
)

// splices make the change in the sleep's own file, except to references.
func (c change) splices(source, eol string) ([]splice, error) {
	at := c.Block.Range()
	if !c.keepsSleep {
		return []splice{replacing(at, withLineEnd(c.gate()+c.moved(), eol))}, nil
	}
	sleep, err := zeroed(slice(source, at), c.address(), c.duration(), eol)
	gate := inserting(aboveComments(source, at.Start.Byte), withLineEnd(c.gate()+"\n", eol))
	return []splice{gate, replacing(at, sleep)}, err
}

func (c change) moved() string {
	return "\nmoved {\n  from = " + c.Block.Address() + "\n  to   = " + c.address() + "\n}"
}

// zeroed is the sleep, made to depend on its gate and to wait no time.
// Ignoring the new duration leaves it with no pending change, so it defers nothing.
func zeroed(sleep, gate, name, eol string) (string, error) {
	wasFormatted := format(sleep) == sleep
	steps := []func(*hclsyntax.Block) splice{
		func(block *hclsyntax.Block) splice {
			if duration := block.Body.Attributes[name]; duration != nil {
				return replacing(duration.Expr.Range(), `"0s"`)
			}
			return appendingToBlock(sleep, block, "", name+" = \"0s\"\n", eol)
		},
		func(block *hclsyntax.Block) splice {
			if dependsOn := block.Body.Attributes["depends_on"]; dependsOn != nil {
				return prepending(sleep, dependsOn.Expr.(*hclsyntax.TupleConsExpr), gate, eol)
			}
			return appendingToBlock(sleep, block, "\n", "depends_on = ["+gate+"]\n", eol)
		},
		func(block *hclsyntax.Block) splice {
			ignore := "ignore_changes = [" + name + "]\n"
			lifecycle, ignored := nested(block.Body, "lifecycle"), lifecycleArgument(block, "ignore_changes")
			if lifecycle == nil {
				return appendingToBlock(sleep, block, "\n",
					"# A new duration would be a pending change of the sleep.\nlifecycle {\n  "+ignore+"}\n", eol)
			}
			if ignored == nil {
				return appendingToBlock(sleep, lifecycle, "\n", ignore, eol)
			}
			if names := ignoredBy(block); slices.Contains(names, "all") || slices.Contains(names, name) {
				return splice{}
			}
			return prepending(sleep, ignored.Expr.(*hclsyntax.TupleConsExpr), name, eol)
		},
	}
	for _, step := range steps {
		body, err := parse(sleep, "the sleep")
		if err != nil {
			return "", err
		}
		sleep = spliced(sleep, step(body.Blocks[0]))
	}
	if wasFormatted {
		sleep = format(sleep)
	}
	return sleep, nil
}

// ignoredBy lists the arguments in ignore_changes, or "all".
func ignoredBy(sleep *hclsyntax.Block) (names []string) {
	ignored := lifecycleArgument(sleep, "ignore_changes")
	if ignored == nil {
		return nil
	}
	list, ok := ignored.Expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		return []string{"all"}
	}
	for _, element := range list.Exprs {
		name, _ := module.Constant(element)
		if traversal, problems := hcl.AbsTraversalForExpr(element); !problems.HasErrors() {
			name = traversal.RootName()
		}
		names = append(names, name)
	}
	return names
}
