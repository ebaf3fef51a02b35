package advice

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
)

// rule is one cause of a wait, and what to do about it.
type rule struct {
	// id is in the JSON output, so it never changes.
	id, cause, reason string
	applies           func(*evidence) bool
	// advice is Keep if it is empty. A rule with propose gives Replace if the draft covers the wait.
	advice  Advice
	gate    string
	propose func(*draft)
	// needsRealCall says that only the call after the wait can reveal the wait's end.
	needsRealCall bool
}

func (e *evidence) classify() {
	r := rules[slices.IndexFunc(rules, func(r rule) bool { return r.applies(e) })]
	e.Rule, e.Cause, e.Advice, e.Reason, e.NeedsRealCall = r.id, r.cause, Keep, r.reason, r.needsRealCall
	if r.needsRealCall {
		e.Reason += " In place of the sleep, readiness apply can try the refused call again."
	}
	if r.advice != "" {
		e.Advice = r.advice
	}
	if r.gate != "" {
		e.Gate = "readiness_" + r.gate
	}
	if r.propose == nil {
		return
	}
	d := &draft{evidence: e}
	d.Providers = configsOf(e.after.matching("*databricks* *azurerm_*"))
	if r.propose(d); d.notCovered+d.missing != "" {
		e.Reason = cmp.Or(d.notCovered, d.missing)
		return
	}
	d.Body = strings.Join(config.Distinct(d.lines), "\n")
	e.Advice, e.Proposal, e.Direct = Replace, &d.Proposal, true
}

// onlyOnDestroy is also true when a create wait of a second stands beside a far longer one on destroy.
func (e *evidence) onlyOnDestroy() bool {
	return e.WaitsOnDestroy && (!e.waitsOnCreate ||
		e.CreateSeconds != nil && *e.CreateSeconds <= 1 && (e.DestroySeconds == nil || *e.DestroySeconds > 1))
}

func follows(kinds string) func(*evidence) bool {
	return func(e *evidence) bool { return e.before.exact().has(kinds) }
}

var (
	aboutRoles = regexp.MustCompile(`(?i)rbac|role|permission|access|(^|_)iam`)
	aboutDNS   = regexp.MustCompile(`(?i)dns`)
	aboutLocks = regexp.MustCompile(`(?i)(^|[^bc])lock`)
)

// rules are tried in order, and the first that applies wins.
var rules = []rule{
	{
		id: "already-gated", cause: "already behind a gate", applies: follows("readiness_*"),
		reason: "A gate does the waiting. The sleep holds its place, so that nothing downstream is replaced.",
	},
	{
		id: "polled-command", cause: "a script that polls or retries", gate: "command_gate",
		reason: "If its loop only asks, a gate can run the condition, with a timeout and an error that shows " +
			"the last output. For a URL or a port, use readiness_endpoint_gate.",
		applies: func(e *evidence) bool { return e.script != nil && e.script.polls },
	},
	{
		id: "other-script", cause: "a script that also does other work",
		reason:  "It runs more than a sleep, so what it waits for is not clear from the code.",
		applies: func(e *evidence) bool { return e.script != nil && !e.script.onlySleeps },
	},
	{
		id: "azure-lock", cause: "a removed Azure lock still holds", gate: "lro_wait", needsRealCall: true,
		reason: "The no_locks preset lists locks, and does not try the delete. " +
			"Since 3.75.0, azurerm waits for a deleted lock to stay gone, so try a destroy without the sleep.",
		applies: func(e *evidence) bool {
			return e.onlyOnDestroy() &&
				(slices.Concat(e.before, e.after).exact().has("azurerm_management_lock") || e.nameMatches(aboutLocks))
		},
	},
	{
		id: "subnet-drain", cause: "a subnet is still in use on destroy", gate: "drain_gate",
		reason:  "A drain gate stays shut while anything else uses the subnet, which the code cannot rule out.",
		applies: func(e *evidence) bool { return e.onlyOnDestroy() && e.before.has(subnets) && len(e.after) > 0 },
	},
	{
		id: "ec2-drain", cause: "Databricks' machines outlive their workspace", gate: "drain_gate",
		reason: "A drain gate stays shut while another workspace uses the VPC, which the code cannot rule out.",
		applies: func(e *evidence) bool {
			return e.onlyOnDestroy() && e.before.has("aws_subnet aws_vpc") && e.after.has(databricksUsers)
		},
	},
	{
		id: "teardown-order", cause: "teardown order", applies: (*evidence).onlyOnDestroy, needsRealCall: true,
		reason: "It waits on destroy, for something that no gate is known to observe.",
	},

	// Only a wait on create that does nothing but sleep gets this far.
	{
		id: "unused", cause: "nothing waits for it", advice: Delete,
		reason: "Nothing in this root module depends on it, so it only delays the end of the apply. " +
			"Keep it if a later step of your pipeline needs that.",
		applies: func(e *evidence) bool {
			return e.script == nil && !e.WaitsOnDestroy && !e.module.Incomplete && len(e.module.Calls) == 0 &&
				len(e.module.Index().Providers) > 0 && len(e.module.Index().Uses(e.Address)) == 0
		},
	},
	{
		id: "spaced-calls", cause: "a pause between calls of one kind", needsRealCall: true,
		reason: "It spaces out requests, or waits for a restart, and no state shows the end of that.",
		applies: func(e *evidence) bool {
			before, after := e.before.exact().without("time_sleep "+scriptRunners), e.after.exact()
			return len(before) > 0 && len(after) > 0 && before.only(after[0].kind) && after.only(after[0].kind)
		},
	},
	{
		id: "cross-account-role", cause: "an AWS role, as Databricks sees it", gate: "account_gate",
		reason:  "The account gate registers the role until Databricks accepts it.",
		applies: awaitsCrossAccountRole, propose: proposeCrossAccountRole,
	},
	{
		id: "catalog-storage", cause: "a cloud role, then Unity Catalog storage", gate: "workspace_gate",
		reason: "The workspace gate has Databricks try the credential on the storage.", propose: proposeStorage,
		applies: func(e *evidence) bool {
			return e.after.has(catalogStorage) && e.before.exact().has(cloudRoles) ||
				e.after.exact().has(catalogStorage) && e.before.has(cloudRoles+" "+scriptRunners)
		},
	},
	{
		id: "serverless-endpoint", cause: "a serverless private endpoint", gate: "account_gate",
		reason:  "The account shows the rule's state, but not when the cloud lists the connection or traffic flows.",
		applies: follows("databricks_mws_ncc_private_endpoint_rule"),
	},
	{
		id: "metastore-assignment", cause: "a metastore assignment", gate: "workspace_gate",
		reason:  "The workspace gate waits until the workspace shows its metastore.",
		applies: follows(metastoreAssignments), propose: proposeWorkspace,
	},
	{
		id: "permission-assignment", cause: "a permission assignment", gate: "workspace_gate",
		reason:  "A gate can look for the principal in the workspace, but cannot act as it.",
		applies: follows("databricks_*permission_assignment"),
	},
	{
		id: "new-workspace", cause: "a new Databricks workspace", gate: "workspace_gate",
		reason: "The workspace gate waits until its APIs have been answering for a while.", propose: proposeWorkspace,
		applies: func(e *evidence) bool {
			return e.before.has(workspaces) && e.after.has(databricksUsers) ||
				e.before.exact().has(workspaces) && len(e.after.exact()) == 0
		},
	},
	{
		id: "identity-federation", cause: "identity federation", gate: "account_gate",
		reason:  "A gate can list a workspace's assignments, which does not show that a new one would be accepted.",
		applies: func(e *evidence) bool { return e.after.exact().has("databricks_mws_permission_assignment") },
	},
	{
		id: "azure-governance", cause: "management groups, policy or subscriptions", needsRealCall: true,
		reason: "The stale token or cache is the other provider's, so no gate can observe it. With azapi, use its retry.",
		applies: func(e *evidence) bool {
			before, after := e.before.exact(), e.after.exact()
			return before.has("azurerm_management_group* azurerm_subscription") ||
				before.has(governance) && !before.has(roleAssignments) || len(after) > 0 && after.only(governance)
		},
	},
	{
		id: "own-azure-role", cause: "an Azure role, given to the identity that runs Terraform", gate: "access_gate",
		reason:  "The access gate tries the vault, container or store as that identity.",
		applies: awaitsOwnRole, propose: proposeAccess,
	},
	{
		id: "other-azure-role", cause: "an Azure role, given to another principal", gate: "access_gate",
		reason:  "A gate can only ask ARM about the role, and the service that will decide may learn of it later.",
		applies: awaitsRole, needsRealCall: true,
	},
	{
		id: "new-principal-azapi-role", cause: "Entra replication", advice: Delete,
		reason: `First set principalType in the role's body, and retry = { error_message_regex = ["PrincipalNotFound"] }, ` +
			"which needs azapi 2.0. azapi does not retry that error by itself.",
		applies: func(e *evidence) bool {
			return onlyDelaysRoles(e) &&
				slices.ContainsFunc(e.after, func(n neighbor) bool { return strings.HasPrefix(n.Address, "azapi_") })
		},
	},
	{
		id: "new-principal-role", cause: "Entra replication", advice: Delete, applies: onlyDelaysRoles,
		reason: "azurerm retries PrincipalNotFound. With azurerm 3.87 or later, also set principal_type on the role " +
			"assignment, so that Azure skips the lookup. A wrong value forces a replacement.",
	},
	{
		id: "entra-replication", cause: "Entra replication", needsRealCall: true,
		reason:  "One replica's answer says nothing of the next one's, so a gate would open early.",
		applies: follows("azuread_* " + entraPrincipals),
	},
	{
		id: "dns", cause: "DNS", gate: "endpoint_gate",
		reason: "A gate sees only the resolver of the machine that runs Terraform, where a private name may never resolve.",
		applies: func(e *evidence) bool {
			const privateDNS = privateEndpoints + " azurerm_private_dns_*"
			return e.before.exact().has(dnsRecords+" "+privateDNS) || e.before.has(privateDNS) && e.nameMatches(aboutDNS)
		},
	},
	{
		id: "aws-iam", cause: "AWS IAM propagation", applies: follows("aws_iam_*"), needsRealCall: true,
		reason: "Only the service that assumes the role knows. The AWS provider retries many such errors for 2 minutes.",
	},
	{
		id: "arm-no-preset", cause: "an ARM resource is not usable yet", needsRealCall: true,
		reason: "Its provider has waited for provisioningState, so a gate on that would open at once. " +
			"If it has a state field of its own, readiness_lro_wait can watch that.",
		applies: follows("azurerm_* azapi_*"),
	},
	{
		id: "no-dependency", cause: "unknown", applies: func(e *evidence) bool { return len(e.before) == 0 },
		reason: "It depends on no resource, so its clock may start before what it is meant to follow. Check its depends_on.",
	},
	{
		id: "unknown", cause: "unknown", applies: func(*evidence) bool { return true },
		reason: "No gate is known to observe this. If there is a URL or a port to ask, use readiness_endpoint_gate.",
	},
}
