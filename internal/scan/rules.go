package scan

import (
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
)

// rule is one cause of a wait, and what to do about it.
type rule struct {
	applies func(*evidence) bool
	cause   string
	advice  Advice
	reason  string
	// propose drafts the gate for Replace, and returns its name.
	propose func(*draft) string
}

// Kinds of resource, as patterns.
const (
	awsRoles         = "aws_iam_role aws_iam_role_policy aws_iam_role_policy_attachment aws_iam_policy aws_iam_policy_attachment"
	cloudRoles       = awsRoles + " azurerm_role_assignment azurerm_databricks_access_connector google_*_iam_* databricks_storage_credential"
	catalogStorage   = "databricks_external_location databricks_storage_credential databricks_metastore_data_access"
	workspaces       = "azurerm_databricks_workspace databricks_mws_workspaces"
	databricksUsers  = "databricks_* data.databricks_* provider.databricks"
	roleAssignments  = "azurerm_role_assignment"
	vaultData        = "azurerm_key_vault_secret azurerm_key_vault_key azurerm_key_vault_certificate* data.azurerm_key_vault_[sck]* ephemeral.azurerm_key_vault_*"
	blobData         = "azurerm_storage_blob azurerm_storage_data_lake_gen2_path"
	storeData        = "azurerm_app_configuration_key azurerm_app_configuration_feature"
	azureData        = vaultData + " " + blobData + " " + storeData + " azurerm_storage_container azurerm_storage_data_lake_gen2_filesystem azurerm_storage_queue azurerm_storage_table* azurerm_storage_share*"
	entraPrincipals  = "azuread_service_principal azuread_application azuread_group azuread_user azurerm_user_assigned_identity"
	governance       = "azurerm_management_group* azurerm_subscription azurerm_policy_* azurerm_*_policy_assignment azurerm_role_definition alz_*"
	dnsRecords       = "azurerm_private_dns_*_record azurerm_dns_*_record aws_route53_record google_dns_record_set"
	privateEndpoints = "azurerm_private_endpoint"
)

var (
	aboutRoles = regexp.MustCompile(`(?i)rbac|role|permission|access|(^|_)iam`)
	aboutDNS   = regexp.MustCompile(`(?i)dns`)
	aboutLocks = regexp.MustCompile(`(?i)(^|[^b])lock`)

	fetchesURL     = regexp.MustCompile(`(?i)\b(curl|wget|invoke-webrequest|invoke-restmethod|nc|wait-for-it|test-netconnection|nslookup|dig)\b`)
	sendsData      = regexp.MustCompile(`(?i)-X\s*(POST|PUT|PATCH|DELETE)|--data|\s-d\s|-Method\s+(POST|PUT|PATCH|DELETE)`)
	awaitsProvider = regexp.MustCompile(`(?i)\baz\s+(feature|provider)\s+(show|list)`)
)

// The first match wins. The later rules are only reached by a wait on create that does nothing but sleep.
var rules = []rule{
	{applies: func(e *evidence) bool { return e.before.exact().has("readiness_*") },
		cause: "already behind a gate", advice: Keep, reason: "A gate does the waiting. The sleep holds its place, so that nothing downstream is replaced."},

	{applies: func(e *evidence) bool {
		return e.script != nil && e.script.polls && awaitsProvider.MatchString(e.script.text)
	},
		cause: "an Azure provider or feature registration", advice: Replace, propose: proposeRegistration,
		reason: "A preset polls the same state, with a timeout and an error that names the cause. Keep any command that registers."},
	{applies: func(e *evidence) bool {
		return e.script != nil && e.script.polls && fetchesURL.MatchString(e.script.text) && !sendsData.MatchString(e.script.text)
	}, cause: "a URL, port or name is polled", advice: Replace, propose: proposePolledEndpoint,
		reason: "The endpoint gate asks the same question with no shell, and holds through flapping."},
	{applies: func(e *evidence) bool { return e.script != nil && !e.script.onlySleeps },
		cause: "a script that also does other work", advice: Keep, reason: "It runs more than a sleep, so what it waits for is not clear from the code."},

	{applies: func(e *evidence) bool {
		return e.onlyOnDestroy() && (e.before.exact().has("azurerm_management_lock") || e.after.exact().has("azurerm_management_lock") || e.named(aboutLocks))
	}, cause: "a removed Azure lock still holds", advice: Replace, propose: proposeNoLocks, reason: "The no_locks preset holds the destroy until ARM lists no lock."},
	{applies: func(e *evidence) bool {
		return e.onlyOnDestroy() && e.before.has("azurerm_subnet") && len(e.after) > 0 && !e.after.only("azurerm_network_interface* azurerm_*virtual_machine") &&
			(e.before.exact().has("azurerm_subnet") || e.before.only("azurerm_subnet* azurerm_virtual_network* azurerm_network_* azurerm_route* module"))
	}, cause: "a subnet is still in use on destroy", advice: Replace, propose: proposeSubnetDrain,
		reason: "The drain gate holds the destroy until the subnet's service links and interfaces are gone."},
	{applies: func(e *evidence) bool {
		return e.onlyOnDestroy() && e.before.has("aws_subnet aws_vpc") && e.after.has("databricks_mws_workspaces databricks_mws_networks databricks_cluster databricks_instance_pool")
	}, cause: "Databricks' machines outlive their workspace", advice: Replace, propose: proposeEC2Drain,
		reason: "The drain gate holds the destroy until the instances and their interfaces are gone."},
	{applies: (*evidence).onlyOnDestroy, cause: "teardown order", advice: Keep, reason: "It waits on destroy, for something that no gate is known to observe."},

	{applies: func(e *evidence) bool {
		return e.after.exact().has("databricks_mws_credentials") || e.before.has(awsRoles) && e.after.has("databricks_mws_credentials") ||
			e.before.exact().has(awsRoles) && e.after.only(databricksUsers) && !e.after.has(catalogStorage+" databricks_instance_profile") &&
				(e.after.has("databricks_mws_workspaces") || e.roleTrusts("databricks_aws_assume_role_policy"))
	}, cause: "an AWS role, as Databricks sees it", advice: Replace, propose: proposeCrossAccountRole,
		reason: "The account gate registers the role until Databricks accepts it."},
	{applies: func(e *evidence) bool {
		return e.after.has(catalogStorage) && (e.before.exact().has(cloudRoles) || e.after.exact().has(catalogStorage) && (e.isAdrift || len(e.before) == 0 || e.before.has(cloudRoles))) ||
			e.before.exact().has(awsRoles) && e.after.only(databricksUsers) && !e.after.has("databricks_instance_profile") && e.roleTrusts("unity", "passrole_for_uc", "UCMasterRole")
	}, cause: "a cloud role, then Unity Catalog storage", advice: Replace, propose: proposeStorage,
		reason: "The workspace gate has Databricks try the role on the storage."},
	{applies: func(e *evidence) bool { return e.before.exact().has("databricks_mws_ncc_private_endpoint_rule") },
		cause: "a serverless private endpoint", advice: Replace, propose: proposeEndpointRule, reason: "The account gate reads the rule's own state."},
	{applies: func(e *evidence) bool {
		return e.before.exact().has("databricks_metastore_assignment") || e.before.has("databricks_metastore_assignment") && e.after.has(databricksUsers) && !e.before.has(workspaces) ||
			e.after.exact().has("databricks_mws_permission_assignment") && !e.before.exact().has("databricks_group* databricks_user* databricks_service_principal* databricks_mws_permission_assignment")
	}, cause: "a metastore assignment", advice: Replace, propose: proposeMetastore, reason: "A gate waits until Databricks shows the assignment and its APIs answer."},
	{applies: func(e *evidence) bool {
		return e.before.exact().has("databricks_mws_permission_assignment databricks_permission_assignment")
	},
		cause: "a permission assignment", advice: Replace, propose: proposePrincipals, reason: "The workspace gate waits until the principals are in the workspace."},
	{applies: func(e *evidence) bool {
		return e.before.has(workspaces) && e.after.has(databricksUsers) || e.before.exact().has(workspaces) && len(e.after.exact()) == 0
	}, cause: "a new Databricks workspace", advice: Replace, propose: proposeWorkspace, reason: "The workspace gate waits until its APIs have been answering for a while."},

	{applies: func(e *evidence) bool {
		return e.before.exact().has("azurerm_management_group* azurerm_subscription") || e.before.exact().has(governance) && !e.before.exact().has(roleAssignments) ||
			len(e.after.exact()) > 0 && e.after.exact().only(governance)
	}, cause: "management groups, policy or subscriptions", advice: Keep, reason: "The stale token or cache is the other provider's, so no gate can observe it. With azapi, use its retry."},
	{applies: func(e *evidence) bool {
		return e.awaitsRole() && (e.after.has(azureData) && !e.principalIsOther() || e.principalIsRunner() && e.before.has(roleAssignments))
	}, cause: "an Azure role, given to the runner", advice: Replace, propose: proposeRunnerAccess, reason: "The access gate waits until the role works."},
	{applies: func(e *evidence) bool { return e.awaitsRole() && e.before.has(roleAssignments) },
		cause: "an Azure role, given to another principal", advice: Replace, propose: proposeRoleAssignment,
		reason: "The access gate asks ARM whether the role is in effect. That is indirect: the service may learn of it later."},
	{applies: func(e *evidence) bool {
		return e.after.has(roleAssignments) && e.after.only(roleAssignments) && !e.WaitsOnDestroy &&
			(e.before.exact().has(entraPrincipals) && e.before.only(entraPrincipals) || e.givesRolesToWhatItFollows())
	}, cause: "Entra replication", advice: Delete, reason: "Set principal_type on the role assignment. Azure then skips the lookup, and azurerm retries PrincipalNotFound."},
	{applies: func(e *evidence) bool { return e.before.exact().has("azuread_* " + entraPrincipals) },
		cause: "Entra replication", advice: Keep, reason: "One replica's answer says nothing of the next one's, so a gate would open early."},

	{applies: func(e *evidence) bool {
		before := e.before.exact()
		return before.has(dnsRecords) && len(e.after) > 0 || before.has(privateEndpoints) && e.after.exact().has(azureData) ||
			e.before.has(privateEndpoints+" azurerm_private_dns_*") && e.named(aboutDNS)
	}, cause: "DNS", advice: Replace, propose: proposeDNS, reason: "The endpoint gate waits until the name resolves as it should from here."},
	{applies: func(e *evidence) bool { return presetFor(e) != nil },
		cause: "an ARM resource is not usable yet", advice: Replace, propose: proposePreset, reason: "This resource reports its real state in a field that the wait can watch."},

	{applies: func(e *evidence) bool { return e.before.exact().has("aws_iam_*") },
		cause: "AWS IAM propagation", advice: Keep, reason: "Nothing can be observed: only the service that assumes the role knows. The AWS provider retries many such errors for 2 minutes."},
	{applies: func(e *evidence) bool { return e.before.exact().has("azurerm_* azapi_*") },
		cause: "an ARM resource is not usable yet", advice: Keep, reason: "It has no known field for its real state. A gate on provisioningState would open at once, and hide the race."},
	{applies: func(e *evidence) bool { return len(e.before) == 0 },
		cause: "unknown", advice: Keep, reason: "It depends on no resource, so its clock may start before what it is meant to follow. Check its depends_on."},
	{applies: func(*evidence) bool { return true },
		cause: "unknown", advice: Keep, reason: "No gate is known to observe this. If there is a URL or a port to ask, use readiness_endpoint_gate."},
}

// onlyOnDestroy is also true when a create wait of a few seconds stands beside a far longer one on destroy.
func (e *evidence) onlyOnDestroy() bool {
	return e.WaitsOnDestroy && (!e.waitsOnCreate || e.CreateSeconds != nil && *e.CreateSeconds <= 1 && (e.DestroySeconds == nil || *e.DestroySeconds > 1))
}

// roleTrusts looks for a mark in the source of the roles that the wait is about.
func (e *evidence) roleTrusts(marks ...string) bool {
	return slices.ContainsFunc(e.roles(), func(role *node) bool {
		text := role.Text(role.Attribute("assume_role_policy"))
		for _, target := range references(role.Attribute("assume_role_policy")) {
			if policy := e.graph.of(role.module()).nodes[target.address]; policy != nil && policy.Type == "data" {
				text += string(policy.Body.Range().SliceBytes(policy.File.Source))
			}
		}
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
	})
}

// roles lists the AWS roles before the wait, and those of the policies before it.
func (e *evidence) roles() (roles []*node) {
	for _, n := range e.before.exact().matching(awsRoles) {
		if n.kind == "aws_iam_role" {
			roles = append(roles, n.node)
		}
		for _, owner := range e.behind(n.node, "role", "roles").matching("aws_iam_role") {
			roles = append(roles, owner.node)
		}
	}
	return config.Distinct(roles)
}

// behind lists what a block's arguments come from.
func (e *evidence) behind(n *node, arguments ...string) neighbors {
	w := e.graph.walkFrom(n)
	for _, name := range arguments {
		w.up(n.module(), references(n.Attribute(name)))
	}
	return w.found
}

// awaitsRole needs a second sign where the role is only one resource of a whole module.
func (e *evidence) awaitsRole() bool {
	switch {
	case e.before.exact().has(roleAssignments):
		return true
	case e.before.has(roleAssignments):
		return e.after.exact().has(azureData) && !e.named(aboutDNS) || e.named(aboutRoles)
	}
	return e.after.has(vaultData) && (e.before.exact().has("azurerm_key_vault_access_policy") || e.before.has("azurerm_key_vault") && e.named(aboutRoles))
}

const clientConfigs = "data.*_client_config"

// grants are the roles and access policies before the wait.
func (e *evidence) grants() neighbors {
	return e.before.matching(roleAssignments + " azurerm_key_vault_access_policy")
}

// principals lists where the principal of each grant comes from, in the order of grants.
func (e *evidence) principals() (sources []neighbors) {
	for _, grant := range e.grants() {
		if len(sources) == 20 {
			break
		}
		from := e.behind(grant.node, "principal_id", "object_id", "role_assignments")
		if grant.Attribute("body") != nil || strings.Contains(grant.Text(grant.Attribute("principal_id")), "each.") {
			from = append(from, e.behind(grant.node, "body", "for_each")...)
		}
		sources = append(sources, from)
	}
	return sources
}

func (e *evidence) principalIsRunner() bool {
	return slices.ContainsFunc(e.principals(), func(from neighbors) bool { return from.has(clientConfigs) })
}

// givesRolesToWhatItFollows is for a resource with an identity of its own, which each role after the wait goes to.
func (e *evidence) givesRolesToWhatItFollows() bool {
	return !slices.ContainsFunc(e.after[:min(len(e.after), 20)], func(grant neighbor) bool {
		return !slices.ContainsFunc(e.behind(grant.node, "principal_id"), func(source neighbor) bool {
			return slices.ContainsFunc(e.before, func(n neighbor) bool { return n.node == source.node })
		})
	})
}

// principalIsOther is false while a principal comes from a variable, and so may be the runner.
func (e *evidence) principalIsOther() bool {
	all := e.principals()
	return len(all) > 0 && !slices.ContainsFunc(all, func(from neighbors) bool { return len(from) == 0 || from.has(clientConfigs) })
}
