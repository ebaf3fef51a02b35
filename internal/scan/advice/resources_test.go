package advice_test

import (
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
)

func TestResourcesAndTeardown(t *testing.T) {
	testAdvice(t, map[string]adviceCase{
		"a cross-account role": {
			awsRole + sleepAfter("aws_iam_role_policy.p") + credentials,
			advice.Replace, "cross-account-role", "cross_account_role_arn = aws_iam_role.r.arn", "",
		},
		"a sleep that follows nothing": {
			awsRole + block("null_resource.n") + sleepAfter("null_resource.n") + credentials,
			advice.Replace, "cross-account-role", "aws_iam_role.r.arn", "",
		},
		"no preset": {
			block("azurerm_recovery_services_vault.r") + sleepAfter("azurerm_recovery_services_vault.r"),
			advice.Keep, "arm-no-preset", "", "",
		},
		"a subnet": {
			block("azurerm_subnet.n") + onDestroy("azurerm_subnet.n") +
				block("azurerm_container_app_environment.e", waits),
			advice.Replace, "subnet-drain", "[azurerm_subnet.n.id]", "",
		},
		"a subnet with another user": {
			block("azurerm_subnet.n") + onDestroy("azurerm_subnet.n") +
				block("azurerm_container_app_environment.e", waits) +
				block("azurerm_network_interface.x", "subnet_id = azurerm_subnet.n.id"),
			advice.Replace, "subnet-drain", "subnet_ids", "azurerm_network_interface.x",
		},
		"a lock": {
			vault + onDestroy("azurerm_key_vault.v") +
				block("azurerm_management_lock.l", "scope = azurerm_key_vault.v.id", waits),
			advice.Keep, "lock-already-awaited", "", "",
		},
		"other teardown": {
			vault + mine + onDestroy("azurerm_role_assignment.r") + secret,
			advice.Keep, "teardown-order", "", "",
		},
		"behind its gate": {
			block("readiness_access_gate.s") + sleepAfter("readiness_access_gate.s") + credentials,
			advice.Keep, "already-gated", "", "",
		},
		"no dependency": {
			sleepAfter(""),
			advice.Keep, "no-dependency", "", "",
		},
		"anything else": {
			block("a_b.c") + sleepAfter("a_b.c"),
			advice.Keep, "unknown", "", "",
		},
	})
}
