// Package message holds text for users in which arguments are marked, so that each front end spells them its own way.
package message

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/wait"
)

// Text is our own words. It names an argument as ${grace}, ${polling.min_interval}, ${provider.ca_file} or ${until = "exists"}.
// A constant is a Text as it stands. Anything else goes through Format or Plain, so that it can never be taken for an argument.
type Text = wait.Text

// Warning has a headline, which names no argument.
type Warning = wait.Warning

// Plain is text from elsewhere, such as a server's, which is shown as it is.
func Plain(text string) Text { return Text(strings.ReplaceAll(text, "$", "$$")) }

// Format is fmt.Sprintf in which every value is Plain, unless it is a Text or comes from Errorf.
func Format(format Text, values ...any) Text {
	escaped := make([]any, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case Text:
			escaped[i] = string(value)
		case error:
			escaped[i] = string(Of(value))
		default:
			escaped[i] = plain{value}
		}
	}
	return Text(fmt.Sprintf(string(format), escaped...))
}

type plain struct{ value any }

func (p plain) Format(out fmt.State, verb rune) {
	_, _ = fmt.Fprint(out, string(Plain(fmt.Sprintf(fmt.FormatString(out, verb), p.value))))
}

// Join puts a space between the texts that are not empty.
func Join(texts ...Text) (joined Text) {
	for _, text := range texts {
		if joined != "" && text != "" {
			joined += " "
		}
		joined += text
	}
	return joined
}

// Sentence ends the text with a period, unless it has an end already.
func Sentence(t Text) Text {
	if strings.HasSuffix(string(t), ".") || strings.HasSuffix(string(t), "?") {
		return t
	}
	return t + "."
}

// Argument is one that a Text names.
type Argument struct {
	// Path starts with "provider." for a setting of the provider.
	Path string
	// Value is HCL, or empty if the text gives none. For a block it is an object, or a list of one object.
	Value string
}

// Text names the argument. It serves where the path or the value is not a constant, or holds a brace.
func (a Argument) Text() Text {
	return Text("${" + url.PathEscape(a.Path) + " = " + url.PathEscape(a.Value) + "}")
}

// Spelling is how a front end writes an argument.
type Spelling func(Argument) string

// HCL is the spelling for Terraform. A block with several arguments is put in words, since HCL allows only one on a line.
func HCL(a Argument) string {
	switch fields := blockFields(a.Value); len(fields) {
	case 0:
		return Assignment(a)
	case 1:
		return a.Path + " { " + fields[0] + " }"
	default:
		return "a " + a.Path + " block with " + strings.Join(fields, " and ")
	}
}

// blockFields returns each "name = value" of a block's value, and nothing for any other value.
func blockFields(value string) (fields []string) {
	source := []byte(value)
	expression, _ := hclsyntax.ParseExpression(source, "", hcl.InitialPos) // What does not parse is no object.
	if list, isList := expression.(*hclsyntax.TupleConsExpr); isList && len(list.Exprs) == 1 {
		expression = list.Exprs[0]
	}
	if object, isObject := expression.(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range object.Items {
			fields = append(fields, string(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()).SliceBytes(source)))
		}
	}
	return fields
}

// Assignment spells any argument as name = value, which is how the value of a flag holds a block.
func Assignment(a Argument) string {
	name := a.Path
	if setting, ofProvider := strings.CutPrefix(name, "provider."); ofProvider {
		name = "the provider's " + setting
	}
	if a.Value == "" {
		return name
	}
	return name + " = " + a.Value
}

// Spell returns the text for the user.
func Spell(t Text, spelling Spelling) string {
	return os.Expand(string(t), func(marked string) string {
		if marked == "$" {
			return "$"
		}
		path, value, _ := strings.Cut(marked, " = ")
		path, _ = url.PathUnescape(path) // Only Argument.Text writes escapes.
		value, _ = url.PathUnescape(value)
		return spelling(Argument{path, value})
	})
}

type textError struct {
	text   Text
	causes []error
}

func (e *textError) Error() string   { return Spell(e.text, HCL) }
func (e *textError) Unwrap() []error { return e.causes }

// Errorf is Format for an error. It wraps each error among the values, which take %v.
func Errorf(format Text, values ...any) error {
	err := &textError{text: Format(format, values...)}
	for _, value := range values {
		if cause, isError := value.(error); isError {
			err.causes = append(err.causes, cause)
		}
	}
	return err
}

// Of is an error's text. Its arguments stay marked only if nothing but Errorf has wrapped it.
func Of(err error) Text {
	if marked, found := errors.AsType[*textError](err); found && error(marked) == err { //nolint:errorlint // A wrapper adds words.
		return marked.text
	}
	return Plain(err.Error())
}
