package config

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/message"
)

// Path is the place of a value, such as http[0].headers["Host"].
type Path cty.Path

func (p Path) field(name string) Path { return Path(cty.Path(p).GetAttr(name)) }

func (p Path) index(key cty.Value) Path { return Path(cty.Path(p).Index(key)) }

// Name is the last argument in the path.
func (p Path) Name() string {
	for _, step := range slices.Backward(p) {
		if field, isField := step.(cty.GetAttrStep); isField {
			return field.Name
		}
	}
	return ""
}

// Text names the argument in a message.
func (p Path) Text() message.Text { return message.Argument{Path: p.String()}.Text() }

func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		switch step := step.(type) {
		case cty.GetAttrStep:
			text.WriteString("." + step.Name)
		case cty.IndexStep:
			if step.Key.Type() == cty.String {
				text.WriteString("[" + strconv.Quote(step.Key.AsString()) + "]")
			} else {
				text.WriteString("[" + step.Key.AsBigFloat().String() + "]")
			}
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Problem is an error or a warning about one value.
type Problem struct {
	Path    Path
	Warning bool
	Summary string
	Detail  message.Text
	// AboutTerraform marks a warning that means nothing to another front end.
	AboutTerraform bool
}

// Problems are those of one configuration.
type Problems []Problem

// add drops a repeat, as when two timeouts inherit one bad value.
func (p *Problems) add(problem Problem) {
	if !slices.ContainsFunc(*p, func(other Problem) bool { return other.Summary == problem.Summary && other.Detail == problem.Detail }) {
		*p = append(*p, problem)
	}
}

// Err joins the errors, and is nil if there are only warnings.
func (p Problems) Err() error {
	var details []message.Text
	for _, problem := range p {
		if !problem.Warning {
			details = append(details, problem.Detail)
		}
	}
	if len(details) == 0 {
		return nil
	}
	return message.Errorf("%s", message.Join(details...))
}
