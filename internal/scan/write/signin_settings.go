package write

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/scan/module"
)

// services gives the argument of provider "readiness" that holds each provider's sign-in.
var services = map[string]string{"databricks": "databricks", "azurerm": "azure", "azapi": "azure", "aws": "aws"}

// renamedSettings are those that have another name here. A dot leads into a nested block.
var renamedSettings = map[string]string{
	"oidc_azure_service_connection_id":         "ado_pipeline_service_connection_id",
	"endpoint.active_directory_authority_host": "active_directory_authority_host",
	"endpoint.resource_manager_endpoint":       "resource_manager_endpoint",
	"endpoint.resource_manager_audience":       "resource_manager_audience",
	"assume_role.role_arn":                     "role_arn",
	"assume_role.external_id":                  "external_id",
	"endpoints.ec2":                            "endpoint",
}

// unmatchedSettings bear on signing in, and have no counterpart. A nested block is here for a form that is not read.
var unmatchedSettings = []string{
	"azure_login_app_id", "skip_verify", "metadata_host", "msi_endpoint", "endpoint", "shared_credentials_file",
	"assume_role", "assume_role.tags", "assume_role.source_identity", "assume_role_with_web_identity", "for_each",
}

// minorSettings choose no identity, so they are copied only with others.
var minorSettings = []string{"account_id", "subscription_id"}

// knownSettings holds the arguments of provider "readiness" by service.
var knownSettings = sync.OnceValue(func() map[string][]config.Argument {
	known := map[string][]config.Argument{}
	for _, argument := range new(gate.Settings).Arguments() {
		if argument.Fields != nil {
			known[argument.Name] = argument.Fields()
		}
	}
	return known
})

// setting is an argument of a provider block. Its value is nil for a nested block that cannot be read.
type setting struct {
	name  string
	value hclsyntax.Expression
	block *module.Block
}

// settingsOf flattens a configuration, in the order in which it is written. Overrides win.
func settingsOf(blocks []*module.Block) []setting {
	found := map[string]setting{}
	for _, block := range blocks {
		add := func(name string, value hclsyntax.Expression) { found[name] = setting{name, value, block} }
		for name, attribute := range block.Body.Attributes {
			list, _ := attribute.Expr.(*hclsyntax.TupleConsExpr)
			if list != nil && len(list.Exprs) == 1 {
				if object, isObject := list.Exprs[0].(*hclsyntax.ObjectConsExpr); isObject {
					for _, item := range object.Items {
						key, _ := module.Constant(item.KeyExpr)
						add(name+"."+key, item.ValueExpr)
					}
					continue
				}
			}
			add(name, attribute.Expr)
		}
		for _, inner := range block.Body.Blocks {
			isRead := inner.Type != "dynamic" && inner.Type != "assume_role_with_web_identity"
			if !isRead || nested(block.Body, inner.Type) != inner {
				add(cmp.Or(strings.Join(inner.Labels, ""), inner.Type), nil)
				continue
			}
			for name, attribute := range inner.Body.Attributes {
				add(inner.Type+"."+name, attribute.Expr)
			}
		}
	}
	start := func(s setting) int {
		if s.value == nil {
			return 0
		}
		return s.value.Range().Start.Byte
	}
	return slices.SortedFunc(maps.Values(found), func(a, b setting) int {
		return cmp.Or(start(a)-start(b), strings.Compare(a.name, b.name))
	})
}

// translate gives the settings under this provider's names, or why they cannot all be given, as a clause.
func translate(service string, blocks []*module.Block) (settings []setting, gap string) {
	for _, s := range settingsOf(blocks) {
		if slices.Contains(unmatchedSettings, s.name) {
			gap = cmp.Or(gap, "its "+s.name+" has no counterpart as it is written")
			continue
		}
		s.name = cmp.Or(renamedSettings[s.name], s.name)
		i := slices.IndexFunc(knownSettings()[service], func(a config.Argument) bool { return a.Name == s.name })
		if i < 0 || s.value == nil {
			continue
		}
		if (knownSettings()[service][i].IsSensitive || s.name == "access_key") && holdsLiteral(s.value) {
			gap = cmp.Or(gap, "its "+s.name+" is a literal secret, which is never copied")
		} else if !isAccepted(service, s) {
			gap = cmp.Or(gap, "its "+s.name+" has a value that a gate does not accept")
		}
		settings = append(settings, s)
	}
	isMajor := func(s setting) bool { return !slices.Contains(minorSettings, s.name) }
	if gap == "" && !slices.ContainsFunc(settings, isMajor) {
		return nil, ""
	}
	return settings, gap
}

// isAccepted asks the provider's own reader, since an invalid setting would fail even a trial.
func isAccepted(service string, s setting) bool {
	value, isKnown := s.block.File.Module.Evaluate(s.value)
	if !isKnown {
		return true
	}
	fields := map[string]cty.Value{}
	for _, field := range knownSettings()[service] {
		if fields[field.Name] = cty.NullVal(field.Type); field.Name == s.name && field.Type == cty.String {
			fields[field.Name] = cty.StringVal(value)
		}
	}
	root := map[string]cty.Value{}
	for _, argument := range new(gate.Settings).Arguments() {
		root[argument.Name] = cty.NullVal(cty.DynamicPseudoType)
	}
	root[service] = cty.ObjectVal(fields)
	_, problems := gate.ReadSettings(cty.ObjectVal(root))
	return problems.Err() == nil
}

// holdsLiteral says that text in the expression can end up in its value. A key, a path or a condition cannot.
func holdsLiteral(expression hclsyntax.Expression) bool {
	var parts []hclsyntax.Expression
	switch e := expression.(type) {
	case *hclsyntax.LiteralValueExpr:
		return !e.Val.IsNull() && !e.Val.RawEquals(cty.StringVal(""))
	case *hclsyntax.TemplateExpr:
		parts = e.Parts
	case *hclsyntax.TupleConsExpr:
		parts = e.Exprs
	case *hclsyntax.TemplateWrapExpr:
		parts = append(parts, e.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		parts = append(parts, e.Expression)
	case *hclsyntax.ConditionalExpr:
		parts = append(parts, e.TrueResult, e.FalseResult)
	case *hclsyntax.IndexExpr:
		parts = append(parts, e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		parts = append(parts, e.Source)
	case *hclsyntax.ForExpr:
		parts = append(parts, e.CollExpr, e.ValExpr)
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			parts = append(parts, item.ValueExpr)
		}
	case *hclsyntax.FunctionCallExpr:
		if parts = slices.Clone(e.Args); strings.HasPrefix(e.Name, "file") || e.Name == "pathexpand" {
			return false
		} else if (e.Name == "lookup" || e.Name == "element") && len(parts) > 1 {
			parts = slices.Delete(parts, 1, 2)
		}
	}
	return slices.ContainsFunc(parts, holdsLiteral)
}
