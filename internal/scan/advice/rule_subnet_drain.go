package advice

import (
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/scan/module"
)

var subnetDrainRule = rule{
	id:     "subnet-drain",
	cause:  "a subnet is still in use on destroy",
	advice: Replace,
	reason: "The drain gate holds the destroy until the subnet's service links and interfaces are gone.",
	applies: func(e *evidence) bool {
		if !e.onlyOnDestroy() || !e.before.has("azurerm_subnet") || len(e.after) == 0 ||
			e.after.only("azurerm_network_interface* azurerm_*virtual_machine") {
			return false
		}
		return e.before.exact().has("azurerm_subnet") ||
			e.before.only("azurerm_subnet* azurerm_virtual_network* azurerm_network_* azurerm_route* module")
	},
	propose: proposeSubnetDrain,
}

func proposeSubnetDrain(d *draft) string {
	d.onDestroy = true
	var ids []string
	for _, subnet := range d.before.matching("azurerm_subnet") {
		ids = append(ids, d.orPlaceholder(d.field(subnet.Node, "id"), "the subnets' ids"))
		d.addTrigger(subnet.Node, "id")
	}
	d.add("azure = { subnet_ids = [%s] }", strings.Join(config.Distinct(ids), ", "))
	// A user of the subnet that the destroy does not reach first would hold the gate shut for ever.
	for _, subnet := range d.before.exact().matching("azurerm_subnet") {
		for use := range dependents(subnet.Module(), subnet.Address) {
			if use.User.Address != d.Address && use.User.Type != "output" &&
				!strings.HasPrefix(kindOf(use.User), "azurerm_subnet_") &&
				!d.dependsOnWait(use.User.References(), map[*module.Node]bool{}) {
				d.missing = append(d.missing, "depends_on on the gate in "+use.User.Address+", which uses the subnet")
			}
		}
	}
	d.noteUncovered("azurerm_subnet* azurerm_virtual_network")
	return "drain_gate"
}
