package advice

import (
	"regexp"
	"slices"
	"strings"
)

// A gate on a state that the resource's own provider has waited for would open at once, and end the sleep's real work.

var armAwaitedRule = rule{
	id:     "arm-already-awaited",
	cause:  "something other than the resource's state",
	advice: Keep,
	reason: "The resource's own provider has already waited for its state, so a gate on that would open at once. " +
		"The sleep is for something else, such as a restart, or is no longer needed.",
	applies: func(e *evidence) bool { return e.followsMostly(isAwaited) },
}

var armReadyOnCreateRule = rule{
	id:     "arm-ready-on-create",
	cause:  "a new server is not usable yet",
	advice: Keep,
	reason: "azurerm has already waited for the create to end, and the server's state is not known to lag that. " +
		"To wait until it takes a login, use readiness_command_gate.",
	applies: func(e *evidence) bool { return e.followsMostly(isReadyOnCreate) },
}

// awaitedByAzureRM is the types whose create, in azurerm 5.2.0, polls the state that a preset would.
const awaitedByAzureRM = "azurerm_resource_provider_registration azurerm_resource_provider_feature_registration " +
	"azurerm_virtual_hub azurerm_data_protection_backup_instance_* azurerm_virtual_machine_run_command " +
	"azurerm_active_directory_domain_service azurerm_management_lock"

var asyncExecution = regexp.MustCompile(`asyncExecution"?\s*[=:]\s*"?true`)

func isAwaited(n neighbor) bool {
	if isAzAPI(n) {
		// Unless it is asynchronous, the operation that azapi polls ends when the command does.
		return n.kind == "azurerm_virtual_machine_run_command" &&
			!asyncExecution.MatchString(n.Text(n.Attribute("body")))
	}
	return kindMatches(n.kind, awaitedByAzureRM) &&
		n.kind != "azurerm_data_protection_backup_instance_kubernetes_cluster"
}

func isReadyOnCreate(n neighbor) bool {
	return !isAzAPI(n) &&
		kindMatches(n.kind, "azurerm_kusto_cluster azurerm_postgresql_flexible_server azurerm_mysql_flexible_server")
}

func isAzAPI(n neighbor) bool {
	return n.Type == "resource" && strings.HasPrefix(n.Labels[0], "azapi_")
}

func (e *evidence) followsMostly(is func(neighbor) bool) bool {
	before := e.before.exact()
	return 2*len(slices.DeleteFunc(e.before.exact(), is)) < len(before)
}
