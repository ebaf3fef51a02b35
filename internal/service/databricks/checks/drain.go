package checks

import (
	"context"
	"fmt"
	"slices"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/cluster"
	"terraform-provider-readiness/wait"
)

// Compute pass when the workspace has no live compute. They find what Terraform does not manage; the machines
// of a deleted cluster outlive its entry, so only the cloud can say when those are gone.
var Compute = []struct {
	Name string
	Bind func(Workspace) wait.Probe
}{
	{"clusters", func(w Workspace) wait.Probe { return w.liveClusters }},
	{"instance_pools", func(w Workspace) wait.Probe { return w.livePools }},
	{"sql_warehouses", func(w Workspace) wait.Probe { return w.liveWarehouses }},
}

func remaining(got databricks.Response, things string, left []string) wait.Observation {
	if !got.OK() {
		return got.Observation
	}
	return observe.Remaining(things, left,
		"This compute may still be stopping. If it stays, it is not in Terraform's state or does not depend on the gate: "+
			"stop or delete it in the workspace.")
}

func (w Workspace) liveClusters(ctx context.Context) wait.Observation {
	live, got := cluster.ListLive(ctx, w.Session)
	var left []string
	for _, c := range live {
		line := fmt.Sprintf("%s %q %s", c.ID, c.Name, c.State)
		if c.StartTime > 0 {
			line += fmt.Sprintf(", %s old", time.Since(time.UnixMilli(c.StartTime)).Round(time.Second))
		}
		left = append(left, line)
	}
	return remaining(got, "clusters", left)
}

func (w Workspace) livePools(ctx context.Context) wait.Observation {
	type page struct {
		databricks.Paged
		Pools []struct {
			ID    string `json:"instance_pool_id"`
			Name  string `json:"instance_pool_name"`
			Stats struct {
				Idle        int `json:"idle_count"`
				Used        int `json:"used_count"`
				PendingIdle int `json:"pending_idle_count"`
				PendingUsed int `json:"pending_used_count"`
			} `json:"stats"`
		} `json:"instance_pools"`
	}
	var left []string
	got := databricks.EachPage(ctx, w.Session, listPools, func(p page) {
		for _, pool := range p.Pools {
			if count := pool.Stats.Idle + pool.Stats.Used + pool.Stats.PendingIdle + pool.Stats.PendingUsed; count > 0 {
				left = append(left, fmt.Sprintf("%s %q with %d instances", pool.ID, pool.Name, count))
			}
		}
	})
	return remaining(got, "pools", left)
}

func (w Workspace) liveWarehouses(ctx context.Context) wait.Observation {
	type page struct {
		databricks.Paged
		Warehouses []struct{ ID, Name, State string } `json:"warehouses"`
	}
	var left []string
	got := databricks.EachPage(ctx, w.Session, listWarehouses, func(p page) {
		for _, warehouse := range p.Warehouses {
			if warehouse.State != "STOPPED" && warehouse.State != "DELETED" {
				left = append(left, fmt.Sprintf("%s %q %s", warehouse.ID, warehouse.Name, warehouse.State))
			}
		}
	})
	return remaining(got, "warehouses", left)
}

func (w Workspace) isAdmin(ctx context.Context) (bool, databricks.Response) {
	type group struct{ Display string }
	var me struct{ Groups []group }
	got := w.Do(ctx, databricks.CurrentUser, &me)
	return slices.Contains(me.Groups, group{"admins"}), got
}

// Admin is the probe that passes for a workspace admin. Anyone else may not see all compute.
func (w Workspace) Admin(ctx context.Context) wait.Observation {
	admin, got := w.isAdmin(ctx)
	if got.OK() && !admin {
		got = got.Doubtful("the caller is not a workspace admin", databricks.ShortGrace,
			"${aws.terminate} needs a workspace admin's credentials, since no one else is sure to see all compute.")
		got.Permanent = true
	}
	return got.Observation
}

// IsNonAdmin is true only if the workspace says that the caller is not an admin.
func (w Workspace) IsNonAdmin(ctx context.Context) bool {
	admin, got := w.isAdmin(ctx)
	return got.OK() && !admin
}

// CheckTerminable returns nil only if an admin has just been told that there is no live compute.
// The user's rules do not apply.
func (w Workspace) CheckTerminable(ctx context.Context) error {
	var checks []observe.Check
	for _, compute := range Compute {
		checks = append(checks, observe.Check{Name: compute.Name, Probe: compute.Bind(w)})
	}
	for _, check := range append(checks, observe.Check{Name: "admin", Probe: w.Admin}) {
		if seen := check.Probe(ctx); seen.Verdict != wait.Ready {
			return fmt.Errorf("the workspace's %s check says: %s", check.Name, seen.State)
		}
	}
	return nil
}
