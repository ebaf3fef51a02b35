package advice

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

// unsetHost never resolves. It keeps a trial valid for callers who give their provider its host in another way.
const unsetHost = `"host-is-not-set.invalid"`

// configsOf lists the provider configurations that resources use, by every chain of calls.
func configsOf(users neighbors) (uses []module.ProviderUse) {
	type place struct {
		module *module.Module
		name   string
	}
	seen := map[place]bool{}
	for _, n := range users {
		at := place{n.Module(), n.ProviderName()}
		if n.Type == "provider" {
			uses = append(uses, module.ProviderUse{Config: n.Node, Module: n.Module()})
		} else if n.Type != "module" && !seen[at] {
			seen[at] = true
			uses = append(uses, at.module.Providers(at.name)...)
		}
	}
	return uses
}

func hasAccountHost(use module.ProviderUse) (isAccount, known bool) {
	if use.Config == nil {
		return false, false
	}
	host, known := use.Module.Evaluate(use.Config.Attribute("host"))
	host = strings.TrimPrefix(strings.ToLower(host), "https://")
	return strings.HasPrefix(host, "accounts.") || strings.HasPrefix(host, "accounts-"), known && host != ""
}

// usesAccount says that a Databricks resource is managed through the account console, and not through a workspace.
func usesAccount(n neighbor) bool {
	if kindMatches(n.kind, accountOnly) {
		return true
	}
	return slices.ContainsFunc(configsOf(neighbors{n}), func(use module.ProviderUse) bool {
		if isAccount, known := hasAccountHost(use); known {
			return isAccount
		}
		return kindMatches(n.kind, eitherLevel) && use.Config != nil && use.Config.Attribute("account_id") != nil
	})
}

func accountLevel(all neighbors) neighbors {
	return slices.DeleteFunc(all.matching(databricksUsers), func(n neighbor) bool { return !usesAccount(n) })
}

func workspaceLevel(all neighbors) neighbors {
	found := slices.DeleteFunc(all.matching(databricksUsers), usesAccount)
	if !found.only(eitherLevel) {
		found = slices.DeleteFunc(found, func(n neighbor) bool { return kindMatches(n.kind, eitherLevel) })
	}
	return slices.DeleteFunc(found, func(n neighbor) bool { return kindMatches(n.kind, "data.databricks_aws_*") })
}

// nearestConfigs are those of the resources of one level behind the wait, or else before it, or else beside it.
func (d *draft) nearestConfigs(level func(neighbors) neighbors, first neighbors) []module.ProviderUse {
	var beside neighbors
	resources := d.module.Index().Resources
	for _, n := range resources[:min(len(resources), maxSteps)] {
		beside = append(beside, neighbor{Node: n, kind: kindOf(n)})
	}
	for _, users := range []neighbors{first, d.after, d.before, beside} {
		if found := configsOf(level(users)); len(found) > 0 {
			return found
		}
	}
	return nil
}

// setting is a provider's argument, as the gate can read it.
type setting struct {
	text       string
	mayBeBlank bool
}

// providerSetting reads an argument of the configuration in the wait's module, or in each of its callers.
// A caller's value comes through a variable that already carries it, or else through a new one, if that is named.
func (d *draft) providerSetting(uses []module.ProviderUse, argument string, input Input) setting {
	reader := settingReader{argument: argument}
	if own := declaredIn(d.module, uses); len(own) > 0 || len(d.module.Calls) == 0 {
		text := reader.agreed(own, func(n *module.Node) string { return d.copyArgument(n, argument) })
		return setting{text, reader.mayBeBlank}
	}
	input.Values = map[*module.Block]string{}
	for _, call := range d.module.Calls {
		if input.Values[call] = reader.atCall(d.module, call, uses, 0); input.Values[call] == "" {
			return setting{}
		}
	}
	text := carrier(d.module, func(call *module.Block) string { return input.Values[call] })
	if text == "" && input.Name != "" {
		text = d.addInput(input)
	}
	return setting{text, reader.mayBeBlank}
}

func declaredIn(m *module.Module, uses []module.ProviderUse) []module.ProviderUse {
	return slices.DeleteFunc(slices.Clone(uses), func(use module.ProviderUse) bool { return use.Module != m })
}

// settingReader reads one argument of provider configurations, and notes whether any of its values may be blank.
type settingReader struct {
	argument   string
	mayBeBlank bool
}

// agreed is the one value that all of the configurations have, or empty.
func (r *settingReader) agreed(uses []module.ProviderUse, value func(*module.Node) string) string {
	var providers neighbors
	for _, use := range uses {
		provider := use.Config
		if provider == nil || provider.Attribute(r.argument) == nil || repetition(provider.Block) != "" {
			return ""
		}
		r.mayBeBlank = r.mayBeBlank || mayBeBlank(provider.Block, provider.Attribute(r.argument), new(maxBlankSteps))
		providers = append(providers, neighbor{Node: provider})
	}
	return common(providers, value)
}

// atCall is the value where a call of the module is, or empty. A caller further up must already pass it down.
func (r *settingReader) atCall(called *module.Module, call *module.Block, uses []module.ProviderUse, depth int) string {
	const maxDepth = 3
	isOtherCall := func(other *module.Block) bool { return other != call && slices.Contains(called.Calls, other) }
	uses = slices.DeleteFunc(slices.Clone(uses), func(use module.ProviderUse) bool {
		return slices.ContainsFunc(use.Calls, isOtherCall)
	})
	caller := call.File.Module
	own := declaredIn(caller, uses)
	if len(own) == 0 && len(uses) > 0 && depth < maxDepth {
		return carrier(caller, func(outer *module.Block) string { return r.atCall(caller, outer, uses, depth+1) })
	}
	return r.agreed(own, func(n *module.Node) string {
		value := n.Attribute(r.argument)
		if strings.Contains(n.Text(value), "\n") ||
			leadsTo(caller, module.References(value), call.Address(), map[*module.Node]bool{}) {
			return ""
		}
		return n.Text(value)
	})
}

// carrier is a variable for which every call of the module passes the wanted expression, or empty.
func carrier(m *module.Module, wanted func(*module.Block) string) string {
	var names []string
	for i, call := range m.Calls {
		var given []string
		text := wanted(call)
		for name, attribute := range call.Body.Attributes {
			if call.Text(attribute.Expr) == text && m.Index().Node("var."+name) != nil &&
				(i == 0 || slices.Contains(names, name)) {
				given = append(given, name)
			}
		}
		if names = given; len(names) == 0 {
			break
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "var." + slices.Min(names)
}

func (d *draft) addInput(input Input) string {
	name := input.Name
	for n := 2; d.module.Index().Node("var."+input.Name) != nil; n++ {
		input.Name = fmt.Sprintf("%s_%d", name, n)
	}
	d.inputs = append(d.inputs, input)
	if !slices.ContainsFunc(d.module.Calls, func(call *module.Block) bool { return !isExampleOf(d.module, call) }) {
		d.doubt("The module's real callers are not in sight, and each must now set " + input.Name + ".")
	}
	return "var." + input.Name
}

// isExampleOf says that a call only shows or tests a module, which others then use from elsewhere.
func isExampleOf(m *module.Module, call *module.Block) bool {
	way, err := filepath.Rel(m.Dir, call.File.Module.Dir)
	return err == nil && slices.ContainsFunc(strings.Split(filepath.ToSlash(way), "/"), func(folder string) bool {
		return slices.Contains([]string{"example", "examples", "test", "tests"}, strings.ToLower(folder))
	})
}

// addHost writes the provider's host. The fallback, which may be empty, is for when the code does not give it.
func (d *draft) addHost(uses []module.ProviderUse, input Input, fallback, what string) string {
	host := d.providerSetting(uses, "host", input)
	isOutOfSight := len(d.module.Calls) == 0 && len(d.module.Index().Providers) == 0
	switch {
	case host.text != "" && host.mayBeBlank:
		host.text = "coalesce(" + host.text + ", " + cmp.Or(fallback, unsetHost) + ")"
		d.doubt("The Databricks provider's host may be null or empty, and the gate cannot read it from elsewhere.")
	case host.text != "":
	case fallback != "":
		host.text = fallback
		d.doubt("The Databricks provider's host is not in sight, so the gate asks the usual console for the role.")
	case isOutOfSight:
		host.text = d.addInput(input)
	}
	d.add("host = %s", d.orPlaceholder(host.text, what))
	return host.text
}

// addOptional writes an argument for which null is valid, and an empty string is not.
func (d *draft) addOptional(argument string, value setting) {
	if value.text != "" && value.mayBeBlank {
		d.add("%s = try(coalesce(%s), null)", argument, value.text)
	} else if value.text != "" {
		d.add("%s = %s", argument, value.text)
	}
}

func (d *draft) addAccount(usualHost string) {
	uses := d.nearestConfigs(accountLevel, nil)
	input := Input{Name: "databricks_account_host", Description: "The host of the Databricks account console."}
	d.addHost(uses, input, usualHost, "the account console's host")
	id := d.providerSetting(uses, "account_id",
		Input{Name: "databricks_account_id", Description: "The Databricks account."})
	users := slices.Concat(d.after, d.before).matching("databricks_mws_*")
	for _, n := range users {
		if text := d.copyArgument(n.Node, "account_id"); id.text == "" && text != "" {
			id = setting{text, mayBeBlank(n.Block, n.Attribute("account_id"), new(maxBlankSteps))}
		}
	}
	if id.text == "" && slices.ContainsFunc(users, func(n neighbor) bool { return n.Attribute("account_id") != nil }) {
		d.doubt("The account's id cannot be copied here, so the gate needs account_id or DATABRICKS_ACCOUNT_ID.")
	}
	d.addOptional("account_id", id)
}

// addWorkspace names the workspace before the wait, or else the one that the users' provider has. It returns the host.
func (d *draft) addWorkspace(users ...neighbor) string {
	made := d.before.matching(workspaces)
	host := common(made, func(n *module.Node) string {
		if strings.HasPrefix(n.Address, "azapi_") {
			return d.field(n, "output.properties.workspaceUrl")
		}
		return d.field(n, "workspace_url")
	})
	if host != "" {
		d.add("host = %s", host)
		id := common(made.matching("azurerm_*"), func(n *module.Node) string { return d.field(n, "id") })
		d.addOptional("azure_workspace_resource_id", setting{text: id})
		return host
	}
	if host = common(made, func(n *module.Node) string { return d.soleField(n, "workspace_url") }); host != "" &&
		!strings.HasPrefix(made[0].Address, "azapi_") {
		d.add("host = coalesce(%s, %s)", host, unsetHost)
		id := common(made.matching("azurerm_*"), func(n *module.Node) string { return d.soleField(n, "id") })
		d.addOptional("azure_workspace_resource_id", setting{text: id})
		d.doubt("The sleep also runs without the workspace, and the gate then needs the same count as " +
			made[0].Address + ".")
		return host
	}
	if len(made) > 0 && len(workspaceLevel(d.after)) == 0 {
		d.add("host = %s", d.orPlaceholder("", "the workspace's host"))
		return ""
	}
	uses := d.nearestConfigs(workspaceLevel, users)
	input := Input{Name: "databricks_workspace_host", Description: "The host of the Databricks workspace."}
	host = d.addHost(uses, input, "", "the workspace's host")
	d.addOptional("azure_workspace_resource_id", d.providerSetting(uses, "azure_workspace_resource_id", Input{}))
	return host
}
