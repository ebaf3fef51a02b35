package advice

// These rules advise Keep, so they have no proposal.

var alreadyGatedRule = rule{
	id:     "already-gated",
	cause:  "already behind a gate",
	advice: Keep,
	reason: "A gate does the waiting. The sleep holds its place, so that nothing downstream is replaced.",
	applies: func(e *evidence) bool {
		return e.before.exact().has("readiness_*")
	},
}

var otherScriptRule = rule{
	id:     "other-script",
	cause:  "a script that also does other work",
	advice: Keep,
	reason: "It runs more than a sleep, so what it waits for is not clear from the code.",
	applies: func(e *evidence) bool {
		return e.script != nil && !e.script.onlySleeps
	},
}

var teardownOrderRule = rule{
	id:     "teardown-order",
	cause:  "teardown order",
	advice: Keep,
	reason: "It waits on destroy, for something that no gate is known to observe.",
	applies: func(e *evidence) bool {
		return e.onlyOnDestroy()
	},
}

var azureGovernanceRule = rule{
	id:     "azure-governance",
	cause:  "management groups, policy or subscriptions",
	advice: Keep,
	reason: "The stale token or cache is the other provider's, so no gate can observe it. With azapi, use its retry.",
	applies: func(e *evidence) bool {
		before, after := e.before.exact(), e.after.exact()
		return before.has("azurerm_management_group* azurerm_subscription") ||
			before.has(governance) && !before.has(roleAssignments) ||
			len(after) > 0 && after.only(governance)
	},
}

var entraReplicationRule = rule{
	id:     "entra-replication",
	cause:  "Entra replication",
	advice: Keep,
	reason: "One replica's answer says nothing of the next one's, so a gate would open early.",
	applies: func(e *evidence) bool {
		return e.before.exact().has("azuread_* " + entraPrincipals)
	},
}

var awsIAMRule = rule{
	id:     "aws-iam",
	cause:  "AWS IAM propagation",
	advice: Keep,
	reason: "Nothing can be observed: only the service that assumes the role knows. " +
		"The AWS provider retries many such errors for 2 minutes.",
	applies: func(e *evidence) bool {
		return e.before.exact().has("aws_iam_*")
	},
}

var armNoPresetRule = rule{
	id:     "arm-no-preset",
	cause:  "an ARM resource is not usable yet",
	advice: Keep,
	reason: "It has no known field for its real state. A gate on provisioningState would open at once, " +
		"and hide the race.",
	applies: func(e *evidence) bool {
		return e.before.exact().has("azurerm_* azapi_*")
	},
}

var noDependencyRule = rule{
	id:     "no-dependency",
	cause:  "unknown",
	advice: Keep,
	reason: "It depends on no resource, so its clock may start before what it is meant to follow. " +
		"Check its depends_on.",
	applies: func(e *evidence) bool {
		return len(e.before) == 0
	},
}

var unknownRule = rule{
	id:     "unknown",
	cause:  "unknown",
	advice: Keep,
	reason: "No gate is known to observe this. If there is a URL or a port to ask, use readiness_endpoint_gate.",
	applies: func(*evidence) bool {
		return true
	},
}
