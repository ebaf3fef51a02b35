package account

import (
	"errors"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/service/databricks"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
)

type text = config.Value[string]

type spec struct {
	host                              config.Value[databricks.Host]
	accountID, token                  text
	roleARN, workspaceID, metastoreID text
	endpointRules                     config.List[endpointRule]
}

var (
	_ gate.Validator      = (*spec)(nil)
	_ gate.CredentialUser = (*spec)(nil)
)

func (s *spec) Arguments() []config.Argument {
	return []config.Argument{
		config.String(&s.host, "host", consoleHost,
			"The account console, with or without `https://`: `accounts.cloud.databricks.com`, "+
				"`accounts.azuredatabricks.net` or `accounts.gcp.databricks.com`.").Required(),
		config.String(&s.accountID, "account_id", gate.AccountID,
			"Defaults to the provider's `databricks.account_id`, or `DATABRICKS_ACCOUNT_ID`."),
		config.String(&s.token, "token_wo", config.NonBlank,
			"A token for this account, which wins over the provider's credentials.").WriteOnly(),
		config.String(&s.roleARN, "cross_account_role_arn", gate.RoleARN,
			"Wait until Databricks accepts this AWS role. The gate registers it under a random name, "+
				"and deletes that again."),
		config.String(&s.workspaceID, "workspace_id", gate.WorkspaceID,
			"Wait until principals can be assigned to this workspace."),
		config.String(&s.metastoreID, "metastore_id", config.NonBlank,
			"With `workspace_id`: wait until this metastore is assigned to it."),
		config.Blocks(&s.endpointRules, "private_endpoint_rule", (*endpointRule).arguments,
			"A private endpoint rule of serverless compute. It may be repeated."),
	}
}

func consoleHost(given string) (databricks.Host, error) {
	host, err := databricks.ParseHost(given)
	switch {
	case strings.TrimSpace(given) == "":
		return host, errors.New("it is empty. Give the account console, such as accounts.cloud.databricks.com")
	case err != nil:
		return host, err
	case host.IsWorkspace():
		return host, errors.New("it is a workspace's address. Give the account console, such as " +
			"accounts.cloud.databricks.com, or use readiness_workspace_gate")
	}
	return host, host.RequireConfidential()
}

func (s *spec) Validate(*gate.Config) {
	switch host := s.host.Pointer(); {
	case s.metastoreID.IsKnown() && s.workspaceID.IsNull():
		s.metastoreID.Errorf("it needs ${workspace_id}, to say whose metastore it is")
	case s.roleARN.IsNull() && s.workspaceID.IsNull() && s.endpointRules.IsEmpty():
		s.roleARN.Errorf("with no check, the gate would open at once. " +
			"Set ${cross_account_role_arn} or ${workspace_id}, or add a ${private_endpoint_rule}")
	case s.roleARN.IsKnown() && host != nil && !host.MayBeOnAWS():
		s.roleARN.Errorf("only an account on AWS takes a role. Remove it, or use accounts.cloud.databricks.com")
	}
}

type endpointRule struct{ configID, ruleID, until text }

const untilCreated = "created"

// pathSegment is an id that goes into a URL's path.
var pathSegment = config.Matching(`[\w-]+`, "one id, such as 0a1b2c3d-0000-4000-8000-000000000000")

func (r *endpointRule) arguments() []config.Argument {
	return []config.Argument{
		config.String(&r.configID, "network_connectivity_config_id", pathSegment,
			"The configuration that has the rule.").Required(),
		config.String(&r.ruleID, "rule_id", pathSegment, "The rule.").Required(),
		config.String(&r.until, "until", config.OneOf("established", untilCreated),
			"`established` (the default), or `created`: the endpoint has its id, and may still await approval."),
	}
}

func (r endpointRule) rule() dbchecks.EndpointRule {
	return dbchecks.EndpointRule{ConfigID: r.configID.Get(), RuleID: r.ruleID.Get(),
		UntilCreated: r.until.Get() == untilCreated}
}
