package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// node is something that can be referred to, or that refers to others: a block, or one local.
type node struct {
	*Block
	address string
	// value is set for a local, whose Block is the locals block that has it.
	value hclsyntax.Expression
	// kind is a resource's type, with azapi's written as azurerm's. For other nodes it is empty.
	kind string
}

func (n *node) module() *Module { return n.File.Module }

// reference is an address in the same module, and the attribute that is read of it, if any.
type reference struct{ address, attribute string }

func references(expressions ...hclsyntax.Expression) (found []reference) {
	for _, expression := range expressions {
		if expression == nil {
			continue
		}
		for _, traversal := range expression.Variables() {
			names := []string{traversal.RootName()}
			for _, step := range traversal[1:] {
				if attribute, isAttribute := step.(hcl.TraverseAttr); isAttribute {
					names = append(names, attribute.Name)
				}
			}
			if address, length := AddressIn(names); length > 0 {
				found = append(found, reference{address, append(names, "")[length]})
			}
		}
	}
	return found
}

// AddressIn finds the address that a reference begins with, and how many of its steps that takes. The length is 0 if there is none.
func AddressIn(steps []string) (address string, length int) {
	first, length := 0, 2
	switch steps[0] {
	case "resource": // an optional prefix
		first, length = 1, 3
	case "data", "ephemeral":
		length = 3
	case "self":
		length = 1
	}
	if len(steps) < length {
		return "", 0
	}
	return strings.Join(steps[first:length], "."), length
}

// expressionsIn lists a body's expressions in the order of the source, nested ones too.
func expressionsIn(body *hclsyntax.Body) (all []hclsyntax.Expression) {
	for _, attribute := range body.Attributes {
		all = append(all, attribute.Expr)
	}
	slices.SortFunc(all, func(a, b hclsyntax.Expression) int { return a.Range().Start.Byte - b.Range().Start.Byte })
	for _, block := range body.Blocks {
		all = append(all, expressionsIn(block.Body)...)
	}
	return all
}

func (n *node) references() []reference {
	if n.value != nil {
		return references(n.value)
	}
	return references(expressionsIn(n.Body)...)
}

// use is one node's reference to another.
type use struct {
	user      *node
	attribute string
}

// moduleIndex is the references within one module.
type moduleIndex struct {
	nodes     map[string]*node
	resources []*node
	calls     []*node
	providers []*node
	uses      map[string][]use
}

// graph indexes each module when it is first needed, since most have no wait.
type graph map[*Module]*moduleIndex

func (g graph) of(module *Module) *moduleIndex {
	if index := g[module]; index != nil {
		return index
	}
	index := &moduleIndex{nodes: map[string]*node{}, uses: map[string][]use{}}
	g[module] = index
	for _, block := range module.Blocks {
		switch block.Type {
		case "locals":
			for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
				index.add(&node{Block: block, address: "local." + name, value: block.Attribute(name)})
			}
		case "resource", "data", "ephemeral", "module", "variable", "output", "provider":
			index.add(&node{Block: block, address: block.Address()})
		}
	}
	for _, resource := range index.resources {
		resource.kind = g.kindOf(resource)
	}
	return index
}

func (index *moduleIndex) add(n *node) {
	if n.Type == "provider" {
		index.providers = append(index.providers, n)
	} else if first := index.nodes[n.address]; first == nil || first.File.IsOverride {
		index.nodes[n.address] = n
	}
	switch n.Type {
	case "resource":
		index.resources = append(index.resources, n)
	case "module":
		index.calls = append(index.calls, n)
	case "variable":
		return // Its type and validation depend on nothing.
	}
	for _, target := range n.references() {
		index.uses[target.address] = append(index.uses[target.address], use{n, target.attribute})
	}
}

// isConduit says that a resource does nothing but pass on an order or a value.
func (n *node) isConduit() bool {
	isProvisioner := func(block *hclsyntax.Block) bool { return block.Type == "provisioner" }
	return n.kind == "time_sleep" || (n.kind == "null_resource" || n.kind == "terraform_data") && !slices.ContainsFunc(n.Body.Blocks, isProvisioner)
}

// armKinds gives the ARM types that the rules know their azurerm names.
var armKinds = map[string]string{
	"microsoft.authorization/roleassignments":                              "azurerm_role_assignment",
	"microsoft.authorization/roledefinitions":                              "azurerm_role_definition",
	"microsoft.authorization/locks":                                        "azurerm_management_lock",
	"microsoft.authorization/policyassignments":                            "azurerm_policy_assignment",
	"microsoft.management/managementgroups":                                "azurerm_management_group",
	"microsoft.subscription/aliases":                                       "azurerm_subscription",
	"microsoft.managedidentity/userassignedidentities":                     "azurerm_user_assigned_identity",
	"microsoft.databricks/workspaces":                                      "azurerm_databricks_workspace",
	"microsoft.databricks/accessconnectors":                                "azurerm_databricks_access_connector",
	"microsoft.keyvault/vaults":                                            "azurerm_key_vault",
	"microsoft.network/virtualnetworks/subnets":                            "azurerm_subnet",
	"microsoft.network/virtualnetworks/virtualnetworkpeerings":             "azurerm_virtual_network_peering",
	"microsoft.network/privateendpoints":                                   "azurerm_private_endpoint",
	"microsoft.network/privatednszones/virtualnetworklinks":                "azurerm_private_dns_zone_virtual_network_link",
	"microsoft.network/virtualhubs":                                        "azurerm_virtual_hub",
	"microsoft.dataprotection/backupvaults/backupinstances":                "azurerm_data_protection_backup_instance_any",
	"microsoft.automation/automationaccounts/jobs":                         "azurerm_automation_job",
	"microsoft.compute/virtualmachines/runcommands":                        "azurerm_virtual_machine_run_command",
	"microsoft.virtualmachineimages/imagetemplates":                        "azurerm_image_template",
	"microsoft.cdn/profiles/customdomains":                                 "azurerm_cdn_frontdoor_custom_domain",
	"microsoft.kusto/clusters":                                             "azurerm_kusto_cluster",
	"microsoft.aad/domainservices":                                         "azurerm_active_directory_domain_service",
	"microsoft.dbforpostgresql/flexibleservers":                            "azurerm_postgresql_flexible_server",
	"microsoft.certificateregistration/certificateorders":                  "azurerm_app_service_certificate_order",
	"microsoft.features/featureproviders/subscriptionfeatureregistrations": "azurerm_feature_registration",
}

func (g graph) kindOf(resource *node) string {
	kind := resource.Labels[0]
	if !strings.HasPrefix(kind, "azapi_") {
		return kind
	}
	armType, _, _ := strings.Cut(strings.ToLower(strings.Trim(resource.Text(resource.Attribute("type")), `"`)), "@")
	switch action := strings.ToLower(resource.Text(resource.Attribute("action"))); {
	case strings.HasSuffix(action, `register"`) && strings.Contains(armType+action, "features"):
		return "azurerm_feature_registration"
	case strings.HasSuffix(action, `register"`):
		return "azurerm_resource_provider_registration"
	case strings.HasSuffix(armType, "/privateendpointconnections"):
		return "azurerm_private_endpoint_connection"
	case strings.HasSuffix(armType, "/sourcecontrolsyncjobs"):
		return "azurerm_automation_source_control"
	case strings.Contains(action, "createrun"):
		return "azurerm_data_factory_pipeline_run"
	}
	return cmp.Or(armKinds[armType], kind)
}
