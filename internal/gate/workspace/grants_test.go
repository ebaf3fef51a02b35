package workspace_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func grantOf(object string, privileges ...string) string {
	return fmt.Sprintf(`{ %s, privileges = ["%s"] }`, object, strings.Join(privileges, `", "`))
}

func grantGate(blocks ...string) string {
	return gatetest.Host + `checks = []; grant = [` + strings.Join(blocks, ", ") + `]`
}

// scimGroups answers for each group that the filter names, from what follows its name in the reply.
func scimGroups(groups map[string]string) sim.Reply {
	return func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		var found []string
		for name, rest := range groups {
			if strings.Contains(r.FormValue("filter"), `"`+name+`"`) {
				found = append(found, fmt.Sprintf(`{"displayName":%q,%s}`, name, rest))
			}
		}
		sim.Text(200, `{"Resources":[`+strings.Join(found, ",")+`]}`)(w, r, service)
	}
}

func TestWhoHoldsAPrivilege(t *testing.T) {
	const (
		me, theMetastore       = sim.UserName, "metastore " + sim.MetastoreID
		metastore              = `metastore = "` + sim.MetastoreID + `"`
		catalog, schema, table = `catalog = "c"`, `schema = "c.s"`, `table = "c.s.t"`
		location, credential   = `external_location = "l"`, `storage_credential = "k"`
		appID                  = "0a1b2c3d-0000-4000-8000-000000000000"
	)
	type rows = [][3]string
	type owners = map[string]string
	type replies = map[string]sim.Reply
	usage, all := rows{{"catalog c", me, "USE_CATALOG"}, {"catalog c", me, "USE_SCHEMA"}}, rows{{"catalog c", me, "ALL_PRIVILEGES"}}
	createCatalog, denied := grantOf(metastore, "CREATE_CATALOG"), sim.APIError(403, "PERMISSION_DENIED", "No.")
	inTeam := sim.Text(200, `{"userName":"`+me+`","groups":[{"display":"team"}]}`)
	memberOfTeam := sim.Text(200, `{"Resources":[{"groups":[{"display":"team"}]}]}`)
	unfiltered := func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		bare := r.Clone(r.Context())
		bare.Form, bare.URL.RawQuery = nil, "page_token="+r.FormValue("page_token")
		service.ServeHTTP(w, bare)
	}
	onlyMine := func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if r.FormValue("principal") != me {
			denied(w, r, service)
			return
		}
		service.ServeHTTP(w, r)
	}
	nested := scimGroups(map[string]string{"team": `"groups":[{"display":"unit"}]`,
		"unit": `"groups":[{"display":"team"},{"display":"org"}]`})

	for name, c := range map[string]struct {
		block   string
		grants  rows
		owners  owners
		replies replies
		// says is empty if the gate opens.
		says string
	}{
		"no grant":        {block: createCatalog, says: "no CREATE_CATALOG on metastore"},
		"someone else's":  {block: createCatalog, grants: rows{{theMetastore, "bob", "CREATE_CATALOG"}}, says: "for " + me},
		"any spelling":    {block: grantOf(metastore, "CREATE CATALOG", " create_catalog"), grants: rows{{theMetastore, me, "CREATE_CATALOG"}}},
		"a nested group":  {block: createCatalog, grants: rows{{theMetastore, "outer", "CREATE_CATALOG"}}},
		"account users":   {block: createCatalog, grants: rows{{theMetastore, "account users", "CREATE_CATALOG"}}},
		"wrong metastore": {block: grantOf(`metastore = "other"`, "CREATE_CATALOG"), says: "another metastore"},
		"one of two": {block: grantOf(location, "READ_FILES", "WRITE_FILES"), grants: rows{{"external_location l", me, "READ_FILES"}},
			says: "no WRITE_FILES on external location l"},
		"over pages, inherited": {block: grantOf("table = \"`c`.`s`.`t`\"", "SELECT", "MODIFY"),
			grants: append(rows{{"schema c.s", "inner", "SELECT"}, {"table c.s.t", "outer", "MODIFY"}}, usage...)},
		"no use of the catalog": {block: grantOf(table, "SELECT"), says: "no USE_CATALOG on catalog c",
			grants: rows{{"table c.s.t", me, "SELECT"}, {"schema c.s", me, "USE_SCHEMA"}}},
		"no use of the schema itself": {block: grantOf(schema, "CREATE_TABLE"), grants: rows{usage[0], {"schema c.s", me, "CREATE_TABLE"}},
			says: "Any work in a schema needs USE_SCHEMA"},
		"browsing needs no use": {block: grantOf(catalog, "BROWSE"), grants: rows{{"catalog c", me, "BROWSE"}}},

		"all":                        {block: grantOf(`volume = "c.s.v"`, "WRITE VOLUME", "ALL PRIVILEGES"), grants: all},
		"all, but MANAGE":            {block: grantOf(table, "MANAGE"), grants: all, says: "does not count as MANAGE"},
		"all, but outside use":       {block: grantOf(schema, "EXTERNAL_USE_SCHEMA"), grants: all, says: "no EXTERNAL_USE_SCHEMA"},
		"all, and a new one":         {block: grantOf(table, "NEW_ONE"), grants: all},
		"all, but a new outside use": {block: grantOf(table, "EXTERNAL_USE_TABLE"), grants: all, says: "no EXTERNAL_USE_TABLE"},
		"all, but another type's":    {block: grantOf(table, "CREATE_CATALOG"), grants: all, says: "no CREATE_CATALOG"},
		"an admin, a new one":        {block: grantOf(metastore, "CREATE_EXTERNAL_METADATA"), owners: owners{theMetastore: me}},
		"nobody has a new one":       {block: grantOf(table, "NEW_ONE"), grants: usage, says: "no NEW_ONE"},
		"all, on a metastore":        {block: createCatalog, grants: rows{{theMetastore, me, "ALL_PRIVILEGES"}}, says: "no CREATE_CATALOG"},
		"a newer privilege":          {block: grantOf(location, "NEW_ONE"), grants: rows{{"external_location l", me, "NEW_ONE"}}},

		"managing with no use": {block: grantOf(table, "MANAGE"), grants: rows{{"table c.s.t", me, "MANAGE"}, usage[0]},
			says: "no USE_SCHEMA on schema c.s"},
		"managing a schema alone": {block: grantOf(schema, "MANAGE"), grants: rows{{"schema c.s", me, "MANAGE"}}, says: "no USE_CATALOG"},
		"managing a schema":       {block: grantOf(schema, "MANAGE"), grants: rows{{"schema c.s", me, "MANAGE"}, usage[0]}},
		"managing from above":     {block: grantOf(table, "MANAGE"), grants: rows{{"catalog c", me, "MANAGE"}}},
		"managing a catalog":      {block: grantOf(catalog, "MANAGE"), grants: rows{{"catalog c", me, "MANAGE"}}},
		"managing is no use": {block: grantOf(table, "SELECT"), grants: rows{{"catalog c", me, "MANAGE"}, {"catalog c", me, "SELECT"}},
			says: "no USE_SCHEMA"},
		"modifying alone": {block: grantOf(table, "MODIFY"), grants: append(rows{{"table c.s.t", me, "MODIFY"}}, usage...),
			says: "MODIFY needs SELECT too"},
		"writing alone": {block: grantOf(location, "WRITE_FILES"), grants: rows{{"external_location l", me, "WRITE_FILES"}},
			says: "no READ_FILES"},
		"a credential alone": {block: grantOf(credential, "CREATE_EXTERNAL_LOCATION"), owners: owners{"storage_credential k": me},
			says: "no CREATE_EXTERNAL_LOCATION on metastore"},
		"a credential and its metastore": {block: grantOf(credential, "CREATE_EXTERNAL_LOCATION"), owners: owners{"storage_credential k": me},
			grants: rows{{theMetastore, me, "CREATE_EXTERNAL_LOCATION"}}},

		"no filter, another's row": {block: createCatalog, grants: rows{{theMetastore, "team", "CREATE_CATALOG"}},
			replies: replies{"/effective-": unfiltered}, says: "no CREATE_CATALOG"},
		"no filter, a group's row": {block: createCatalog, grants: rows{{theMetastore, "team", "CREATE_CATALOG"}},
			replies: replies{"/effective-": unfiltered, "/Me": inTeam, "/Groups": denied}},
		"a filter that refuses strangers": {block: createCatalog, grants: rows{{theMetastore, "outer", "CREATE_CATALOG"}},
			replies: replies{"/effective-": onlyMine}},

		"the owner":          {block: grantOf(table, "SELECT", "MANAGE"), grants: usage, owners: owners{"table c.s.t": strings.ToUpper(me)}},
		"owner, outside use": {block: grantOf(schema, "EXTERNAL_USE_SCHEMA"), grants: usage, owners: owners{"schema c.s": me}, says: "no EXT"},
		"owner, of contents": {block: grantOf(catalog, "SELECT"), owners: owners{"catalog c": me}, says: "no SELECT on"},
		"a parent's owner reads": {block: grantOf(table, "SELECT"), owners: owners{"catalog c": me, "schema c.s": me, theMetastore: me},
			says: "Ownership is not inherited"},
		"a parent's owner manages": {block: grantOf(table, "MANAGE"), owners: owners{"catalog c": me}},
		"a metastore admin":        {block: createCatalog, owners: owners{theMetastore: me}},
		"an admin, a credential":   {block: grantOf(credential, "CREATE_EXTERNAL_LOCATION"), owners: owners{theMetastore: me}},
		"everyone owns it":         {block: createCatalog, owners: owners{theMetastore: "account users"}},
		"an owner that has a row": {block: createCatalog, owners: owners{theMetastore: "outer"},
			grants: rows{{theMetastore, "outer", "CREATE_SHARE"}}},
		"a group owns it": {block: createCatalog, owners: owners{theMetastore: "team"}, replies: replies{"/Me": inTeam, "/Groups": denied}},
		"a nested owner":  {block: createCatalog, owners: owners{theMetastore: "org"}, replies: replies{"/Me": inTeam, "/Groups": nested}},
		"an unseen nesting": {block: createCatalog, owners: owners{theMetastore: "org"}, replies: replies{"/Me": inTeam, "/Groups": denied},
			says: `The owner is "org"`},
		"a local namesake": {block: createCatalog, owners: owners{theMetastore: "team"}, says: "no CREATE_CATALOG",
			replies: replies{"/Me": inTeam, "/Groups": scimGroups(map[string]string{"team": `"meta":{"resourceType":"WorkspaceGroup"}`})}},
		"the account's admins": {block: createCatalog, owners: owners{theMetastore: "admins"}, says: "no CREATE_CATALOG"},
		"workspace admins":     {block: grantOf(catalog, "CREATE_SCHEMA"), owners: owners{"catalog c": "_workspace_admins_w_" + sim.WorkspaceID}},
		"another's admins":     {block: grantOf(catalog, "BROWSE"), owners: owners{"catalog c": "_workspace_admins_w_9"}, says: "no BROWSE"},
		"a named user": {block: grantOf(location+`, principal = "ann@example.test"`, "READ_FILES"),
			owners: owners{"external_location l": "team"}, replies: replies{"/Users": memberOfTeam}},
		"a named application": {block: grantOf(location+`, principal = "`+appID+`"`, "READ_FILES"),
			owners: owners{"external_location l": "team"}, replies: replies{"/ServicePrincipals": memberOfTeam}},
		"a named group": {block: grantOf(location+`, principal = "team"`, "READ_FILES"),
			owners: owners{"external_location l": "org"}, replies: replies{"/Groups": nested}},
		"not the caller's rights": {block: grantOf(catalog+`, principal = "bob"`, "BROWSE"), grants: all, owners: owners{"catalog c": me},
			says: "for bob"},
		"names stay text": {block: grantOf(`external_location = "a/../b?c#d %2F", principal = "r&d=1 +x"`, "READ_FILES"),
			owners: owners{"external_location a/../b?c#d %2F": "bob"}, grants: rows{{"external_location a/../b?c#d %2F", "r&d=1 +x", "READ_FILES"}}},

		"no such object": {block: grantOf(`catalog = "absent"`, "BROWSE"), says: "CATALOG_DOES_NOT_EXIST"},
		"hidden grants":  {block: createCatalog, replies: replies{"/effective-": denied}, says: "cannot read the grants"},
		"a hidden owner": {block: grantOf(catalog, "BROWSE"), replies: replies{"/catalogs/": denied}, says: "cannot see who"},
		"SCIM is down":   {block: createCatalog, replies: replies{"/Me": inTeam, "/Groups": sim.Unavailable}, says: "503"},
		"a nameless caller": {block: createCatalog, grants: rows{{theMetastore, "bob", "CREATE_CATALOG"}},
			replies: replies{"/Me": sim.Text(200, "{}")}, says: "no userName"},
		"no such principal": {block: createCatalog, says: "does not know the principal",
			replies: replies{"/effective-": sim.APIError(404, "PRINCIPAL_DOES_NOT_EXIST", "Could not find principal with name x")}},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := gatetest.NewCloud(t)
			cloud.Workspace.AddMember("inner", me)
			cloud.Workspace.AddMember("outer", "inner")
			for _, object := range []string{"catalog c", "schema c.s", "table c.s.t", "volume c.s.v", "external_location l",
				"storage_credential k"} {
				cloud.Workspace.SetOwner(object, "carol@example.test")
			}
			for object, owner := range c.owners {
				cloud.Workspace.SetOwner(object, owner)
			}
			for _, row := range c.grants {
				cloud.Workspace.Grant(row[0], row[1], row[2])
			}
			for route, reply := range c.replies {
				cloud.Workspace.Script(route, sim.Always(reply))
			}
			synctest.Test(t, func(t *testing.T) {
				outcome, said := cloud.Run(t, workspace.Definition, gate.Create, grantGate(c.block)+`; timeouts = { create = "20s" }`)
				if (outcome.Failure == nil) != (c.says == "") || !strings.Contains(said, c.says) {
					t.Errorf("want %q, got %s", cmp.Or(c.says, "an open gate"), said)
				}
			})
		})
	}
}

func TestGrantsThatComeLateSpareTheQuota(t *testing.T) {
	cloud, blocks := gatetest.NewCloud(t), []string{}
	for n := range 20 {
		cloud.Workspace.SetOwner(fmt.Sprint("catalog c", n), "team")
		blocks = append(blocks, grantOf(fmt.Sprintf(`catalog = "c%d"`, n), "CREATE_SCHEMA"))
	}
	const lag = 3 * time.Minute
	cloud.Workspace.Script("/Me", sim.For(lag, nil), sim.Always(sim.Text(200, `{"userName":"`+sim.UserName+`","groups":[{"display":"team"}]}`)))
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		outcome, said := cloud.Run(t, workspace.Definition, gate.Create, grantGate(blocks...))
		if took := time.Since(began); outcome.Failure != nil || took < lag || took > lag+90*time.Second {
			t.Errorf("after %s: %s", took, said)
		}
		if most := busiestMinute(cloud.Workspace.Requests("/scim/")); most > 4 {
			t.Errorf("%d SCIM calls in a minute", most)
		}
	})
}

func TestABadGrantIsRefused(t *testing.T) {
	const catalog = `catalog = "c"`
	for arguments, says := range map[string]string{
		grantGate(`{ privileges = ["SELECT"] }`):                     "it needs one of metastore, catalog",
		grantGate(`{ catalog = "c" }`):                               "privileges",
		grantGate(`{ catalog = "c", privileges = [] }`):              "privileges",
		grantGate(grantOf(catalog+`, schema = "c.s"`, "SELECT")):     "it has catalog and schema",
		grantGate(grantOf(`table = "s.t"`, "SELECT")):                "CATALOG.SCHEMA.TABLE",
		grantGate(grantOf(`schema = "c."`, "SELECT")):                "CATALOG.SCHEMA",
		grantGate(grantOf(`external_location = ".."`, "BROWSE")):     "no name",
		grantGate(grantOf(catalog+`, principal = " "`, "SELECT")):    "principal",
		grantGate(grantOf(catalog, "SELECT, MODIFY")):                "one privilege",
		grantGate(grantOf(`metastore = "m"`, "all privileges")):      "a metastore has no ALL_PRIVILEGES",
		grantGate(grantOf(catalog, "SELECT")) + `; anonymous = true`: "it needs credentials",
		grantGate(): "with no check",
	} {
		testenv.Contains(t, fmt.Sprint(workspace.Definition.Read(gatetest.Object(t, arguments), gate.AsResource).Problems.Err()), says)
	}
	testenv.Contains(t, fmt.Sprint(gatetest.Read(t, workspace.Definition, grantGate(grantOf(catalog, "SELCT"))).Problems), "Did you mean SELECT?")
	testenv.Equal(t, len(gatetest.Read(t, workspace.Definition, gatetest.Host+`anonymous = true; grant = []`).Problems), 0)
}
