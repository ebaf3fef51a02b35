package workspace_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func waitWithSecret(t *testing.T, c *gatetest.Cloud, settings, arguments string) gatetest.Ending {
	t.Helper()
	env := gatetest.ProviderOn(t, httpcall.Network{Transport: c},
		fmt.Sprintf(`databricks = { client_id = %q, client_secret = %q, %s }`, sim.ClientID, sim.ClientSecret, settings))
	return gatetest.WaitIn(t, env, workspace.Definition, arguments)
}

func TestAScopedSecret(t *testing.T) {
	gatetest.InVirtualTime(t, "workspace", func(t *testing.T, c *gatetest.Cloud) {
		c.Workspace.ScopeSecret("clusters scim")
		began := time.Now()
		waitWithSecret(t, c, "", gatetest.Host).Fails("'all-apis'", "databricks.scopes")
		tookAbout(t, time.Since(began), 0)
		waitWithSecret(t, c, `scopes = ["scim", "clusters"]`, gatetest.Host).Opens()
	})
}

func TestTheProvidersWorkspaceIDIsSent(t *testing.T) {
	const host = `host = "https://many.databricks.com`
	for arguments, want := range map[string]string{host + `"`: "12", host + `?o=34"`: "34", host + `"; token_wo = "` + sim.Token + `"`: "12"} {
		gatetest.InVirtualTime(t, arguments, func(t *testing.T, c *gatetest.Cloud) {
			t.Setenv("DATABRICKS_WORKSPACE_ID", "56")
			waitWithSecret(t, c, `workspace_id = "12"`, arguments).Opens()
			testenv.Equal(t, c.Workspace.Requests("/Me")[0].Header.Get("X-Databricks-Workspace-Id"), want)
		})
	}
}

func TestIdentityChecksShareSCIMsQuota(t *testing.T) {
	for name, c := range map[string]struct {
		refusedFor, within time.Duration
	}{"healthy": {0, 12 * time.Second}, "refused": {2 * time.Minute, 150 * time.Second}} {
		gatetest.InVirtualTime(t, name, func(t *testing.T, cloud *gatetest.Cloud) {
			if c.refusedFor > 0 {
				cloud.Workspace.Script("/Me", sim.For(c.refusedFor, sim.APIError(403, "PERMISSION_DENIED", "No.")))
			}
			env, began := cloud.Environment(t), time.Now()
			var gates sync.WaitGroup
			for range 10 {
				gates.Go(func() {
					if ending := gatetest.WaitIn(t, env, workspace.Definition, gatetest.Host); ending.Failure != nil {
						t.Error(ending.Said)
					}
				})
			}
			gates.Wait()
			most, took := busiestMinute(cloud.Workspace.Requests("/scim/")), time.Since(began)
			if most > 220 || took > c.within {
				t.Errorf("%d SCIM calls in a minute, and open after %s", most, took)
			}
		})
	}
}
