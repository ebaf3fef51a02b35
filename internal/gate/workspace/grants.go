package workspace

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/message"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/wait"
)

var securableArguments = [...]struct {
	kind        dbchecks.SecurableType
	description string
}{
	{dbchecks.OnMetastore, "The id of the workspace's metastore. Give exactly one of this, `catalog`, `schema`, `table`, " +
		"`volume`, `external_location` and `storage_credential`."},
	{dbchecks.OnCatalog, "A catalog's name."},
	{dbchecks.OnSchema, "A schema's full name, such as `main.sales`."},
	{dbchecks.OnTable, "A table's or a view's full name, such as `main.sales.orders`."},
	{dbchecks.OnVolume, "A volume's full name, such as `main.sales.files`."},
	{dbchecks.OnExternalLocation, "An external location's name."},
	{dbchecks.OnStorageCredential, "A storage credential's name."},
}

type grants struct{ config.List[grant] }

func (g *grants) argument() config.Argument {
	return config.Blocks(&g.List, "grant", (*grant).arguments,
		"Privileges that a principal must hold on a Unity Catalog object. It may be repeated.")
}

func (g *grants) validate() {
	for _, entry := range g.Items {
		entry.Get().validate(entry.Node)
	}
}

func (g *grants) addTo(checks *gate.Checks[*run]) {
	directory := dbchecks.NewDirectory()
	for _, entry := range g.Items {
		wanted := entry.Get().request()
		checks.Read(entry.Path().String(), cmp.Or(wanted.Principal, "the caller")+" on "+wanted.On.String(),
			func(r *run) wait.Probe { return r.workspace.Grant(wanted, directory) })
		checks.MarkIndirect(true)
	}
}

type grant struct {
	objects    [len(securableArguments)]config.Value[dbchecks.Securable]
	principal  config.Value[string]
	privileges config.List[dbchecks.Privilege]
}

func (g *grant) arguments() (arguments []config.Argument) {
	for i, object := range securableArguments {
		arguments = append(arguments, config.String(&g.objects[i], string(object.kind), object.kind.Parse, object.description))
	}
	return append(arguments,
		config.String(&g.principal, "principal", config.NonBlank,
			"A user's name, a service principal's application id, or a group's name. Defaults to the caller."),
		config.Strings(&g.privileges, "privileges", dbchecks.ParsePrivilege,
			"Such as `CREATE_CATALOG` or `CREATE CATALOG`, in any letter case.").Required().NonEmpty(),
	)
}

func (g grant) validate(entry config.Node) {
	var names, given []string
	var mayBeGiven bool
	for i, object := range g.objects {
		kind := securableArguments[i].kind
		names, mayBeGiven = append(names, string(kind)), mayBeGiven || !object.IsNull()
		if object.IsKnown() {
			given = append(given, string(kind))
		}
	}
	switch {
	case len(given) > 1:
		entry.Errorf("it has %s. Write a block for each", strings.Join(given, " and "))
	case len(given) == 1:
		g.validatePrivileges(dbchecks.SecurableType(given[0]))
	case entry.IsKnown() && !mayBeGiven:
		entry.Errorf("it needs one of %s", strings.Join(names, ", "))
	}
}

// validatePrivileges only warns of one that it does not know, since Databricks adds more.
func (g grant) validatePrivileges(kind dbchecks.SecurableType) {
	known := kind.Privileges()
	for _, item := range g.privileges.Items {
		switch privilege := item.Get(); {
		case privilege == "" || slices.Contains(known, privilege):
		case privilege == dbchecks.AllPrivileges:
			item.Errorf("a metastore has no ALL_PRIVILEGES. Name each privilege, such as CREATE_CATALOG")
		default:
			advice := "The known ones are: " + strings.Join(known, ", ") + "."
			if nearest, found := config.Nearest(privilege, known); found {
				advice = "Did you mean " + nearest + "?"
			}
			item.Warn("Unknown privilege", message.Format("%s is not known as a privilege on this %s, so check its name. "+
				"%s", privilege, dbchecks.Securable{Type: kind}, advice))
		}
	}
}

func (g grant) request() dbchecks.Grant {
	wanted := dbchecks.Grant{Principal: g.principal.Get(), Privileges: config.Distinct(g.privileges.Values())}
	for _, object := range g.objects {
		if object.IsKnown() {
			wanted.On = object.Get()
		}
	}
	return wanted
}
