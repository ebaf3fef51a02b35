package workspace

import (
	"errors"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/service/databricks"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
)

type principals struct {
	config.Node
	users, groups, servicePrincipals config.List[dbchecks.Principal]
}

func (p *principals) argument() config.Argument {
	named := func(principal func(string) dbchecks.Principal) config.Parser[dbchecks.Principal] {
		return func(text string) (dbchecks.Principal, error) {
			name, err := config.NonBlank(text)
			return principal(name), err
		}
	}
	return config.Block(&p.Node, "principals", "Principals that must be in the workspace.",
		config.Strings(&p.users, "users", named(dbchecks.User), "By user name."),
		config.Strings(&p.groups, "groups", named(dbchecks.Group), "By display name."),
		config.Strings(&p.servicePrincipals, "service_principals", named(dbchecks.ServicePrincipal),
			"By application id, or by display name."),
	)
}

func (p *principals) all() []dbchecks.Principal {
	return config.Distinct(slices.Concat(p.users.Values(), p.groups.Values(), p.servicePrincipals.Values()))
}

type storage struct {
	credential, roleARN, connectorID config.Value[string]
	url, location                    config.Value[string]
	readOnly                         config.Value[bool]
}

func (s *storage) arguments() []config.Argument {
	return []config.Argument{
		config.String(&s.credential, "credential", config.NonBlank,
			"The storage credential's name. Give exactly one of this, `role_arn` and `access_connector_id`."),
		config.String(&s.roleARN, "role_arn", gate.RoleARN,
			"An AWS role, for the wait before its storage credential exists."),
		config.String(&s.connectorID, "access_connector_id", accessConnectorID,
			"An Azure access connector's ARM id, for the wait before its storage credential exists. "+
				"Its system-assigned identity is tried."),
		config.String(&s.url, "url", storageURL, "Such as `s3://lake/`. Required unless `external_location` is given."),
		config.String(&s.location, "external_location", config.NonBlank,
			"The name of the location at that URL, which need not exist yet. "+
				"Without it, the check is refused once it does."),
		config.Bool(&s.readOnly, "read_only", "Try only reads."),
	}
}

func storageURL(text string) (string, error) {
	if scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://"); scheme == "" || rest == "" {
		return "", errors.New("it must be a storage URL, such as s3://lake/, " +
			"abfss://lake@account.dfs.core.windows.net/ or gs://lake/")
	}
	return strings.TrimSpace(text), nil
}

func accessConnectorID(text string) (string, error) {
	id, err := azure.ParseResourceID(text)
	if err == nil && (len(id) != 8 || !strings.EqualFold(id[5]+"/"+id[6], "Microsoft.Databricks/accessConnectors")) {
		err = errors.New("it must end in /providers/Microsoft.Databricks/accessConnectors/NAME. " +
			"Use azurerm_databricks_access_connector.NAME.id")
	}
	return id.String(), err
}

func (s storage) validate(entry config.Node) {
	var given []string
	var mayBeGiven bool
	for _, identity := range []config.Node{s.credential.Node, s.roleARN.Node, s.connectorID.Node} {
		mayBeGiven = mayBeGiven || !identity.IsNull()
		if identity.IsKnown() {
			given = append(given, identity.Path().Name())
		}
	}
	if len(given) > 1 {
		entry.Errorf("it has %s. Keep only one of them", strings.Join(given, " and "))
	} else if entry.IsKnown() && !mayBeGiven {
		entry.Errorf("it needs credential, or role_arn or access_connector_id if the storage credential does not exist yet")
	}
	if s.location.IsNull() {
		entry.Requires(s.url.Node)
	}
}

func (s storage) target() string {
	place, _, _ := strings.Cut(s.url.Get(), "?") // A query could hold a signature.
	if place == "" {
		place = "the external location " + s.location.Get()
	}
	switch {
	case s.roleARN.IsKnown():
		return "role " + s.roleARN.Get() + " on " + place
	case s.connectorID.IsKnown():
		return "access connector " + s.connectorID.Get() + " on " + place
	}
	return "credential " + s.credential.Get() + " on " + place
}

func (s storage) request() dbchecks.Storage {
	return dbchecks.Storage{
		Credential: s.credential.Get(), Role: dbchecks.IAMRole{ARN: s.roleARN.Get()},
		Connector: dbchecks.AccessConnector{ID: s.connectorID.Get()},
		URL:       s.url.Get(), Location: s.location.Get(), ReadOnly: s.readOnly.Get(),
	}
}

type federation struct {
	config.Node
	host                   config.Value[databricks.Host]
	accountID, workspaceID config.Value[string]
}

func (f *federation) argument() config.Argument {
	return config.Block(&f.Node, "identity_federation", "Wait until principals can be assigned to the workspace. "+
		"It signs in for the account host with the provider's credentials, never with a workspace's token.",
		config.String(&f.host, "account_host", accountHost, "Such as `accounts.cloud.databricks.com`.").Required(),
		config.String(&f.accountID, "account_id", gate.AccountID, "The Databricks account.").Required(),
		config.String(&f.workspaceID, "workspace_id", gate.WorkspaceID, "The workspace's numeric id.").Required(),
	)
}

func accountHost(text string) (databricks.Host, error) {
	host, err := databricks.ParseHost(text)
	if err == nil {
		err = host.RequireConfidential()
	}
	return host, err
}
