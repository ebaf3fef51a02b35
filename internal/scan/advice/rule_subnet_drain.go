package advice

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/scan/module"
)

const subnets = "azurerm_subnet"

var subnetDrainRule = rule{
	id:     "subnet-drain",
	cause:  "a subnet is still in use on destroy",
	advice: Replace,
	reason: "The drain gate holds the destroy until the subnet's service links and interfaces are gone.",
	applies: func(e *evidence) bool {
		if !e.onlyOnDestroy() || !e.before.has(subnets) || len(e.after) == 0 ||
			e.after.only("azurerm_network_interface* azurerm_*virtual_machine "+privateEndpoints) {
			return false
		}
		return e.before.exact().has(subnets) || len(e.subnetsInUse()) > 0 ||
			e.before.only("azurerm_subnet* azurerm_virtual_network* azurerm_network_* azurerm_route* module")
	},
	propose: proposeSubnetDrain,
}

func proposeSubnetDrain(d *draft) string {
	d.onDestroy = true
	var ids []string
	watched := map[*module.Node]bool{}
	for _, subnet := range d.before.matching(subnets) {
		if id := d.field(subnet.Node, "id"); id != "" {
			ids, watched[subnet.Node] = append(ids, id), true
			d.addTrigger(subnet.Node, "id")
		}
	}
	for _, use := range d.subnetsInUse() {
		if first := use.subnets[0].Node; watched[first] && d.instance(first) != "" {
			continue
		}
		ids = append(ids, use.id)
		d.doubt("The gate watches the subnets that its dependents name, and anything else in them holds it shut.")
		for _, subnet := range use.subnets {
			watched[subnet.Node] = true
		}
	}
	if ids = config.Distinct(ids); len(ids) == 0 {
		ids = []string{d.orPlaceholder("", "the subnets' ids")}
	} else if len(d.triggers) < len(ids) {
		d.triggers["subnets"] = `join(",", [` + strings.Join(ids, ", ") + "])"
	}
	d.add("azure = { subnet_ids = [%s] }", strings.Join(ids, ", "))
	for _, subnet := range d.before.matching(subnets) {
		if watched[subnet.Node] {
			d.noteOtherUsers(subnet.Node)
		} else if !subnet.viaWholeModule {
			d.doubt("The gate does not watch " + subnet.Address + ".")
		}
	}
	d.noteUncovered("azurerm_subnet* azurerm_virtual_network")
	return "drain_gate"
}

// noteOtherUsers finds what is in a subnet, and is not sure to be destroyed before the gate.
func (d *draft) noteOtherUsers(subnet *module.Node) {
	// Whatever the wait follows, however far back, is destroyed after it.
	later := walkFrom(d.module.Index().Node(d.Address))
	later.found = slices.Clone(d.before)
	for i := 0; i < len(later.found); i++ {
		if n := later.found[i]; n.Type == "resource" {
			later.up(n.Module(), n.References())
		}
	}
	for use := range dependents(subnet.Module(), subnet.Address) {
		user := use.User
		switch {
		case user.Block == d.Block, user.Type == "output", use.Argument == "depends_on",
			kindMatches(kindOf(user), "azurerm_subnet* "+privateEndpoints):
		case slices.ContainsFunc(later.found, func(n neighbor) bool { return n.Node == user }):
			d.missing = append(d.missing,
				"a place before "+user.Address+", which uses the subnet and outlives the sleep")
		case user.Module() != d.module || !d.dependsOnWait(user.References(), map[*module.Node]bool{}):
			d.doubt(user.Address + " uses the subnet too, and holds the gate shut unless it depends on it.")
		}
	}
}

// subnetUse is a subnet's id, as something that follows the wait has it.
type subnetUse struct {
	id      string
	subnets neighbors
}

var (
	subnetArgument = regexp.MustCompile(`(?i)subnet_?(resource_?)?id"?$`)
	// A plain reference with constant keys cannot be a null that the code chose.
	plainReference = regexp.MustCompile(`^(module|azurerm_subnet|azapi_resource)(\.[\w-]+|\[(\d+|"[\w -]+")\])+$`)
	mayBeNull      = regexp.MustCompile(`\bnull\b|\bone\(|""`)
)

// subnetsInUse finds the subnets that the wait follows, by the arguments of the blocks that follow it.
func (e *evidence) subnetsInUse() (uses []subnetUse) {
	followed := map[*module.Node]bool{}
	for _, subnet := range e.before.matching(subnets) {
		followed[subnet.Node] = true
	}
	for use := range dependents(e.module, e.Address) {
		user := use.User
		if user.Type != "resource" && user.Type != "module" || kindOf(user) == privateEndpoints ||
			repetition(user.Block) != "" && repetition(user.Block) != repetition(e.Block) {
			continue
		}
		for _, value := range subnetArguments(user.Block, user.Body) {
			if !plainReference.MatchString(user.Text(value)) || e.readsNullableOutput(value) {
				continue
			}
			w := walkFrom(user)
			w.up(e.module, module.References(value))
			if found := w.found.matching(subnets); len(found) > 0 && followed[found[0].Node] {
				uses = append(uses, subnetUse{user.Text(value), found})
			}
		}
	}
	return uses
}

func (e *evidence) readsNullableOutput(value hclsyntax.Expression) bool {
	return slices.ContainsFunc(module.References(value), func(target module.Reference) bool {
		child := e.module.Children[strings.TrimPrefix(target.Address, "module.")]
		if child == nil {
			return false
		}
		output := child.Index().Node("output." + target.Attribute)
		return output == nil || output.Attribute("sensitive") != nil ||
			mayBeNull.MatchString(output.Text(output.Attribute("value")))
	})
}

// subnetArguments leaves out what is conditional, such as a dynamic block.
func subnetArguments(block *module.Block, body *hclsyntax.Body) (values []hclsyntax.Expression) {
	var visit func(key string, value hclsyntax.Expression)
	visit = func(key string, value hclsyntax.Expression) {
		if object, isObject := value.(*hclsyntax.ObjectConsExpr); isObject {
			for _, item := range object.Items {
				visit(block.Text(item.KeyExpr), item.ValueExpr)
			}
		} else if subnetArgument.MatchString(key) {
			values = append(values, value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		visit(name, body.Attributes[name].Expr)
	}
	for _, nested := range body.Blocks {
		if nested.Type != "dynamic" {
			values = append(values, subnetArguments(block, nested.Body)...)
		}
	}
	return values
}
