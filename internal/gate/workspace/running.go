package workspace

import (
	"fmt"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	dbchecks "terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/wait"
)

// maxRunning bounds each list, since each name is a request in every attempt.
const maxRunning = 50

// running names what must be running in the workspace.
type running struct{ warehouses, apps, servingEndpoints config.List[string] }

func (r *running) arguments() []config.Argument {
	return []config.Argument{
		config.Strings(&r.warehouses, "warehouses", pathSegment,
			"The ids of SQL warehouses that must be running. The gate does not start them."),
		config.Strings(&r.apps, "apps", pathSegment,
			"The names of apps that must be running their latest deployment. The gate does not start or deploy them."),
		config.Strings(&r.servingEndpoints, "serving_endpoints", pathSegment,
			"The names of serving endpoints that must be ready on their latest config."),
	}
}

// pathSegment refuses the two names that escaping leaves with a meaning in a path.
func pathSegment(text string) (string, error) {
	name, err := config.NonBlank(text)
	if name == "." || name == ".." {
		return "", fmt.Errorf("%q is not a name or an id", name)
	}
	return name, err
}

func (r *running) validate() {
	for _, list := range []config.List[string]{r.warehouses, r.apps, r.servingEndpoints} {
		if len(list.Items) > maxRunning {
			list.Errorf("it has %d entries, and the limit is %d, since each is a request in every attempt", len(list.Items), maxRunning)
		}
	}
}

func (r *running) addChecks(checks *gate.Checks[*run], host string) {
	warehouses, apps := config.Distinct(r.warehouses.Values()), config.Distinct(r.apps.Values())
	endpoints := config.Distinct(r.servingEndpoints.Values())
	addEach := func(family string, names []string, probe func(dbchecks.Workspace, string) wait.Probe) {
		for _, name := range names {
			checks.Cheap(family+"["+name+"]", host, func(r *run) wait.Probe { return probe(r.workspace, name) })
		}
	}
	addEach("warehouse", warehouses, dbchecks.Workspace.Warehouse)
	addEach("app", apps, dbchecks.Workspace.App)
	addEach("serving_endpoint", endpoints, dbchecks.Workspace.ServingEndpoint)
}
