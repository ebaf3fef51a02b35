package write

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

// services gives the argument of provider "readiness" that holds each provider's sign-in.
var services = map[string]string{"databricks": "databricks", "azurerm": "azure", "azapi": "azure"}

// unrelatedSettings are known to choose no identity, or are given to each gate.
var unrelatedSettings = strings.Fields(`alias version features host azure_workspace_resource_id partner_id
	skip_provider_registration resource_provider_registrations resource_providers_to_register storage_use_azuread
	disable_terraform_partner_id disable_correlation_request_id http_timeout_seconds retry_timeout_seconds rate_limit
	debug_headers debug_truncate_bytes`)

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

// signIn is how a root module's gates sign in to one service: lines of settings, or none for the environment's.
type signIn struct {
	root              *module.Module
	service, settings string
}

// signInsOf copies the sign-in of what follows a wait, by every chain of calls. The error is for the first that it cannot.
func (p *planner) signInsOf(wait *advice.Wait) (all []signIn, first error) {
	for _, use := range wait.Proposal.Providers {
		if use.Config == nil {
			continue
		}
		service := services[use.Config.Labels[0]]
		settings, err := settingsOf(use.Config, service)
		s := signIn{use.Module, service, settings}
		if err == nil {
			err = p.checkFits(s, all)
		}
		if err == nil {
			all = append(all, s)
		} else if first == nil {
			first = fmt.Errorf("the sign-in at %s:%d cannot be copied, since %w", use.Config.File.Path, use.Config.Line, err)
		}
	}
	return all, first
}

func (p *planner) checkFits(s signIn, others []signIn) error {
	differs := func(o signIn) bool { return o.root == s.root && o.service == s.service && o.settings != s.settings }
	switch own := ownProvider(s.root); {
	case slices.ContainsFunc(others, differs), slices.ContainsFunc(p.signIns[s.root], differs):
		return errors.New("another gate signs in differently")
	case s.settings == "":
	case own != nil:
		if own.Attribute(s.service) == nil && nested(own.Body, s.service) == nil {
			return fmt.Errorf(`provider "readiness" exists, and needs %s by hand`, s.service)
		}
	case len(s.root.Calls) > 0 || !s.root.Scanned:
		return errors.New("it is not in a root module that is being scanned")
	}
	return nil
}

func ownProvider(m *module.Module) *module.Node {
	for _, provider := range m.Index().Providers {
		if provider.Labels[0] == "readiness" && provider.Attribute("alias") == nil {
			return provider
		}
	}
	return nil
}

// settingsOf takes only plain settings that have the same name in this provider.
func settingsOf(provider *module.Node, service string) (string, error) {
	isOverride := func(n *module.Node) bool { return n.File.IsOverride && n.Labels[0] == provider.Labels[0] }
	if provider.File.IsJSON || slices.ContainsFunc(provider.Module().Index().Providers, isOverride) {
		return "", errors.New("it is in JSON, or overridden")
	}
	for _, inner := range provider.Body.Blocks {
		if !slices.Contains(unrelatedSettings, inner.Type) {
			return "", fmt.Errorf("its %s block has no counterpart", inner.Type)
		}
	}
	var lines []string
	choosesIdentity := false
	for _, name := range slices.Sorted(maps.Keys(provider.Body.Attributes)) {
		value, known := provider.Attribute(name), knownSettings()[service]
		at := slices.IndexFunc(known, func(a config.Argument) bool { return a.Name == name })
		switch {
		case slices.Contains(unrelatedSettings, name):
			continue
		case at < 0:
			return "", fmt.Errorf("its %s has no counterpart", name)
		case known[at].IsSensitive && holdsLiteral(value):
			return "", fmt.Errorf("its %s is a literal secret", name)
		case !isPlain(provider.Module(), module.References(value), new(maxLocals)):
			return "", fmt.Errorf("its %s comes from more than variables", name)
		case !isAccepted(service, name, provider.Module(), value):
			return "", fmt.Errorf("its %s has a value that a gate does not accept", name)
		}
		lines = append(lines, name+" = "+provider.Text(value))
		choosesIdentity = choosesIdentity || !slices.Contains(minorSettings, name)
	}
	if !choosesIdentity {
		return "", nil
	}
	return strings.Join(lines, "\n"), nil
}

const maxLocals = 32

// isPlain says that the values are known before any resource is, so that no gate can come before its own sign-in.
func isPlain(m *module.Module, targets []module.Reference, locals *int) bool {
	return !slices.ContainsFunc(targets, func(target module.Reference) bool {
		n := m.Index().Node(target.Address)
		if n == nil || n.Type == "variable" {
			return false
		}
		*locals--
		isData := n.Type == "data" && strings.HasSuffix(n.Labels[0], "_client_config")
		return *locals < 0 || n.Value == nil && !isData || !isPlain(m, n.References(), locals)
	})
}

// isAccepted asks the provider's own reader, since an invalid setting would fail even a trial.
func isAccepted(service, name string, m *module.Module, expression hclsyntax.Expression) bool {
	value, isKnown := m.Evaluate(expression)
	if !isKnown {
		return true
	}
	fields := map[string]cty.Value{}
	for _, field := range knownSettings()[service] {
		if fields[field.Name] = cty.NullVal(field.Type); field.Name == name && field.Type == cty.String {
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
