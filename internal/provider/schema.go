package provider

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
)

// schemaOf derives a schema from the declarations.
func schemaOf(description string, arguments []config.Argument, outputs []config.Output) schema.Schema {
	attributes, blocks := fieldsOf(arguments)
	for _, output := range outputs {
		if output.Fractional {
			attributes[output.Name] = schema.Float64Attribute{Computed: true, MarkdownDescription: output.Description}
		} else {
			attributes[output.Name] = attributeOf(config.Argument{Description: output.Description, Type: output.Type}, true)
		}
	}
	return schema.Schema{MarkdownDescription: description, Attributes: attributes, Blocks: blocks}
}

func fieldsOf(arguments []config.Argument) (map[string]schema.Attribute, map[string]schema.Block) {
	attributes, blocks := map[string]schema.Attribute{}, map[string]schema.Block{}
	for _, a := range arguments {
		switch a.Nesting {
		case config.NotNested:
			attributes[a.Name] = attributeOf(a, false)
		case config.NestedBlock:
			fields, nested := fieldsOf(a.Fields())
			blocks[a.Name] = schema.SingleNestedBlock{Attributes: fields, Blocks: nested, MarkdownDescription: a.Description}
		case config.NestedBlocks:
			fields, nested := fieldsOf(a.Fields())
			blocks[a.Name] = schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: fields,
				Blocks: nested}, MarkdownDescription: a.Description}
		}
	}
	return attributes, blocks
}

func attributeOf(a config.Argument, computed bool) schema.Attribute {
	required, optional := a.IsRequired, !a.IsRequired && !computed
	computed = computed || a.IsHowToWait()
	switch {
	case a.Type == cty.Bool:
		return schema.BoolAttribute{Required: required, Optional: optional, Computed: computed, MarkdownDescription: a.Description}
	case a.Type == cty.Number:
		return schema.Int64Attribute{Required: required, Optional: optional, Computed: computed, MarkdownDescription: a.Description}
	case a.Type.IsListType():
		return schema.ListAttribute{ElementType: elementType(a.Type), Required: required, Optional: optional, Computed: computed,
			Sensitive: a.IsSensitive, WriteOnly: a.IsWriteOnly, MarkdownDescription: a.Description}
	case a.Type.IsMapType():
		return schema.MapAttribute{ElementType: elementType(a.Type), Required: required, Optional: optional, Computed: computed,
			Sensitive: a.IsSensitive, WriteOnly: a.IsWriteOnly, MarkdownDescription: a.Description}
	}
	return schema.StringAttribute{Required: required, Optional: optional, Computed: computed,
		Sensitive: a.IsSensitive, WriteOnly: a.IsWriteOnly, MarkdownDescription: a.Description}
}

func elementType(collection cty.Type) attr.Type {
	if collection.ElementType() == cty.Number {
		return types.Int64Type
	}
	return types.StringType
}

// retyped lets a resource's attributes or blocks serve an action or the provider. The framework names
// their interfaces anew in each package, with the same methods.
func retyped[To, From any](fields map[string]From) map[string]To {
	converted := map[string]To{}
	for name, field := range fields {
		converted[name] = any(field).(To)
	}
	return converted
}

// editAll changes every argument, nested ones too. Each one's path is the prefix and its names, joined by dots.
func editAll(prefix string, arguments []config.Argument, edit func(path string, a *config.Argument)) []config.Argument {
	arguments = slices.Clone(arguments)
	for i, argument := range arguments {
		path := prefix + argument.Name
		edit(path, &arguments[i])
		if argument.Fields != nil {
			fields := editAll(path+".", argument.Fields(), edit)
			arguments[i].Fields = func() []config.Argument { return fields }
		}
	}
	return arguments
}
