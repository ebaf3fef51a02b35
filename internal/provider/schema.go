package provider

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// No attribute has a schema default: changing one would give every user a diff.

type attributes = map[string]schema.Attribute

func requiredText(about string) schema.StringAttribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: about}
}

// neededText is a required field of an object in a list. The framework would refuse an unknown object for lacking a
// Required one, so arg.needed enforces it.
func neededText(about string) schema.StringAttribute { return optionalText("Required. " + about) }

func optionalText(about string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: about}
}

// secretText must be named *_wo, which is how the lifecycle knows to ignore it.
func secretText(about string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true,
		MarkdownDescription: about + " It is never saved, and changing it gives no diff."}
}

func secretMap(about string) schema.MapAttribute {
	return schema.MapAttribute{Optional: true, Sensitive: true, WriteOnly: true, ElementType: types.StringType,
		MarkdownDescription: secretText(about).MarkdownDescription}
}

func resultText(about string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: about}
}

func optionalFlag(about string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: about}
}

func optionalList(about string) schema.ListAttribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: about}
}

func optionalStatuses(about string) schema.ListAttribute {
	return schema.ListAttribute{Optional: true, ElementType: types.Int64Type, MarkdownDescription: about}
}

func optionalMap(about string) schema.MapAttribute {
	return schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: about}
}

func optionalObject(about string, fields attributes) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{Optional: true, Attributes: fields, MarkdownDescription: about}
}

func optionalObjects(about string, fields attributes) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: fields}, MarkdownDescription: about}
}

func joined(a, b attributes) attributes {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

func codeList(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }

// brief writes 20m for 20m0s.
func brief(d time.Duration) string {
	if d >= time.Minute && d%time.Minute == 0 {
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return d.String()
}

func (k kind) schema() schema.Schema {
	all := attributes{
		"stable_for": optionalText(fmt.Sprintf("How long every check must keep passing. Defaults to `%s`.", brief(k.stableFor))),
		"grace": optionalText("Replaces every built-in grace period: the time for which a doubtful reply, such as a 401, " +
			"counts as pending. `0s` fails on the first one."),
		"polling": optionalObject("How often to ask.", attributes{
			"min_interval":    optionalText("The first pause. Defaults to `500ms`."),
			"max_interval":    optionalText("The longest pause. Defaults to `5s`."),
			"attempt_timeout": optionalText("The time limit of one attempt. Defaults to `30s`."),
		}),
		"rules": optionalObjects("Your own reading of replies, tried in order before the built-in table. "+
			"All matchers that a rule gives must match, and it needs one.", attributes{
			"check":         optionalText("Only this check. Alone, it matches each reply of that check that is not ready."),
			"status":        optionalStatuses("Any of these HTTP statuses."),
			"error_code":    optionalText("The service's own error code."),
			"message_regex": optionalText("Matches the error message, the network error, or else the body."),
			"verdict":       neededText("`pending`, `ready` or `failed`. No rule makes a failed sign-in ready."),
			"grace":         optionalText("With `pending`: fail once the same reply has lasted this long."),
		}),

		"id":             resultText("Unknown until the gate first passes, then fixed."),
		"ready_at":       resultText("When the last wait ended, in RFC 3339."),
		"waited_seconds": schema.Float64Attribute{Computed: true, MarkdownDescription: "How long the last wait took."},
		"attempts":       schema.Int64Attribute{Computed: true, MarkdownDescription: "How many attempts the last wait made, over all checks."},
	}
	if !k.noTriggers {
		all["triggers"] = optionalMap("A change replaces the gate, and so runs it again. Give it the id of what it guards.")
	}
	maps.Copy(all, k.attributes)

	return schema.Schema{MarkdownDescription: k.about, Attributes: all, Blocks: map[string]schema.Block{
		"timeouts": schema.SingleNestedBlock{MarkdownDescription: "How long to wait.", Attributes: attributes{
			"create": optionalText(fmt.Sprintf("Defaults to `%s`.", brief(k.timeout))),
			"update": optionalText("Defaults to `create`."),
			"delete": optionalText(fmt.Sprintf("For resources that wait on destroy. Defaults to `%s`.", brief(k.timeout))),
		}},
	}}
}
