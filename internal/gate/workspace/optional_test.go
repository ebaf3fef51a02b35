package workspace_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const credentialsRoute, scriptsRoute = "/storage-credentials", "/global-init-scripts"

// openWorkspace runs a workspace gate that must open.
func openWorkspace(t *testing.T, c *gatetest.Cloud, arguments string) (took time.Duration, summary, warnings string) {
	t.Helper()
	start := time.Now()
	response, said := c.Run(t, workspace.Definition, gate.Create, gatetest.Host+arguments)
	if response.Failure != nil {
		t.Fatal(said)
	}
	return time.Since(start), gate.Summary.Get(response.Results), fmt.Sprint(response.Warnings)
}

func tookAbout(t *testing.T, took, least time.Duration) {
	t.Helper()
	if took < least || took > least+30*time.Second {
		t.Errorf("took %s, want %s or a little more", took, least)
	}
}

func TestTheDefaultGateWaitsForAPIsThatLag(t *testing.T) {
	for _, route := range []string{credentialsRoute, scriptsRoute} {
		for name, reply := range map[string]sim.Reply{
			"503": sim.Unavailable, "storage": storageLags, "reset": sim.Reset,
			"not admitted":   sim.APIError(403, "403", "Unauthorized access to workspace: 1"),
			"not propagated": sim.APIError(403, "PERMISSION_NOT_PROPAGATED", "m"),
		} {
			gatetest.InVirtualTime(t, route+" "+name, func(t *testing.T, c *gatetest.Cloud) {
				// The outage of the whole workspace uses none of the grace.
				c.Workspace.Script("/api/", sim.For(8*time.Minute, sim.Unavailable))
				c.Workspace.Script(route, sim.For(8*time.Minute, nil), sim.For(4*time.Minute, reply))
				took, summary, warnings := openWorkspace(t, c, "")
				tookAbout(t, took, 12*time.Minute+10*time.Second)
				testenv.Lacks(t, summary, "Left out")
				testenv.Equal(t, warnings, "[]")
			})
		}
	}
}

func TestANormalRefusalLeavesADefaultCheckOut(t *testing.T) {
	for name, c := range map[string]struct {
		reply sim.Reply
		why   string
	}{
		"no admin":     {sim.APIError(403, "PERMISSION_DENIED", "Only admins can do this"), "no permission"},
		"no scope":     {sim.APIError(403, "403", "Provided access token does not have required scopes: x"), "no permission"},
		"no metastore": {sim.APIError(404, "METASTORE_DOES_NOT_EXIST", "No metastore assigned"), "no metastore"},
		"disabled":     {sim.APIError(404, "FEATURE_DISABLED", "m"), "not offered here"},
		"501":          {sim.Text(501, ""), "not offered here"},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			cloud.Workspace.Script(credentialsRoute, sim.Always(c.reply))
			cloud.Workspace.Script(scriptsRoute, sim.Always(c.reply))
			took, summary, warnings := openWorkspace(t, cloud, `rules = [{ status = [403, 404], verdict = "pending" }]`)
			tookAbout(t, took, 10*time.Second)
			testenv.Contains(t, summary, fmt.Sprintf("Left out storage_credentials (%s), global_init_scripts (%[1]s).", c.why))
			testenv.Equal(t, warnings, "[]")

			cloud.Wait(t, workspace.Definition, gatetest.Host+`checks = ["storage_credentials"]`).Fails("storage_credentials")
		})
	}
}

func TestARefusalAfterAPassIsAMiss(t *testing.T) {
	gatetest.InVirtualTime(t, "metastore", func(t *testing.T, c *gatetest.Cloud) {
		c.Workspace.Script(credentialsRoute, sim.Times(2, nil), sim.For(time.Minute, sim.APIError(404, "METASTORE_DOES_NOT_EXIST", "m")))
		took, summary, _ := openWorkspace(t, c, "")
		tookAbout(t, took, 70*time.Second)
		testenv.Lacks(t, summary, "Left out")
	})
}

func TestAnOptionalCheckHoldsTheGateForItsGrace(t *testing.T) {
	for name, c := range map[string]struct {
		reply     sim.Reply
		arguments string
		grace     time.Duration
	}{
		"pending":    {sim.Unavailable, "", 5 * time.Minute},
		"doubtful":   {sim.LoginPage, "", 2 * time.Minute},
		"the user's": {sim.Unavailable, `grace = "8m"`, 8 * time.Minute},
	} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			cloud.Workspace.Script(scriptsRoute, sim.Always(c.reply))
			took, summary, warnings := openWorkspace(t, cloud, c.arguments)
			tookAbout(t, took, c.grace)
			testenv.Contains(t, summary, "Left out global_init_scripts (not ready in time).")
			testenv.Contains(t, warnings, "opened without global_init_scripts", "last miss was: HTTP")
		})
	}
}

func TestOptionalChecksNeverFailAGate(t *testing.T) {
	flapping := func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if time.Now().Unix()%4 < 2 {
			sim.Unavailable(w, r, service)
		} else {
			service.ServeHTTP(w, r)
		}
	}
	for name, reply := range map[string]sim.Reply{
		"503": sim.Unavailable, "401": sim.Text(401, ""), "hang": sim.Hang, "429": sim.Throttled, "flapping": flapping,
		"long pause": sim.Text(503, "", "Retry-After", "3600"),
	} {
		for _, arguments := range []string{
			`timeouts = { create = "1s" }`, `timeouts = { create = "11s" }`, `timeouts = { create = "25s" }`,
			`timeouts = { create = "1m" }; grace = "1h"`, `grace = "0s"`, `timeouts = { create = "1m" }; stable_for = "58s"`,
			`timeouts = { create = "40s" }; polling = { min_interval = "35s" }`, `timeouts = { create = "30s" }; min_wait = "1m"`,
			`timeouts = { create = "1m" }; rules = [{ status = [401, 429, 503], verdict = "failed" }]`,
			`timeouts = { create = "1m" }; ` + everyCanary,
		} {
			gatetest.InVirtualTime(t, name+" "+arguments, func(t *testing.T, c *gatetest.Cloud) {
				c.Workspace.Script(credentialsRoute, sim.Always(reply))
				_, summary, warnings := openWorkspace(t, c, arguments)
				testenv.Contains(t, summary, "Left out storage_credentials")
				testenv.Contains(t, warnings, "opened without storage_credentials")

				c.Workspace.Script(credentialsRoute, sim.Times(2, nil), sim.Always(reply))
				openWorkspace(t, c, arguments)
			})
		}
		gatetest.InVirtualTime(t, name+" in a workspace that is only just in time", func(t *testing.T, c *gatetest.Cloud) {
			c.Workspace.Script("/list-node-types", sim.For(45*time.Second, sim.NoWorkers))
			c.Workspace.Script(credentialsRoute, sim.Times(1, nil), sim.Always(reply))
			c.Workspace.Script(scriptsRoute, sim.Always(reply))
			openWorkspace(t, c, `timeouts = { create = "1m" }`)
		})
	}
}

func TestOptionalChecksLeaveTheQuotaToTheOthers(t *testing.T) {
	gatetest.InVirtualTime(t, "throttled", func(t *testing.T, c *gatetest.Cloud) {
		c.Workspace.Script("/list-node-types", sim.Times(1, sim.Throttled))
		openWorkspace(t, c, `stable_for = "30s"`)
		if asked := c.Workspace.Count(credentialsRoute); asked != 2 {
			t.Errorf("asked %d times, want 2", asked)
		}
	})
}

func TestAnErrorDoesNotBlameOptionalChecks(t *testing.T) {
	gatetest.InVirtualTime(t, "outage", func(t *testing.T, c *gatetest.Cloud) {
		c.Workspace.Script("/api/", sim.Always(sim.Unavailable))
		said := c.Wait(t, workspace.Definition, gatetest.Host).Fails("node_types", "HTTP 503").Said
		testenv.Lacks(t, said, "storage_credentials")
	})
}

func TestOnlyASignedInDefaultGateHasOptionalChecks(t *testing.T) {
	for arguments, asks := range map[string]bool{
		"": true, `timeouts = { create = "1s" }`: true, "anonymous = true": false, `checks = ["identity"]`: false,
	} {
		gatetest.InVirtualTime(t, arguments, func(t *testing.T, c *gatetest.Cloud) {
			_, summary, warnings := openWorkspace(t, c, arguments)
			testenv.Equal(t, c.Workspace.Count(credentialsRoute) > 0 && c.Workspace.Count(scriptsRoute) > 0, asks)
			testenv.Lacks(t, summary, "Left out")
			testenv.Equal(t, warnings, "[]")
		})
	}
}
