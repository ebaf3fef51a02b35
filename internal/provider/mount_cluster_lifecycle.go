package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-readiness/internal/databricks"
	"terraform-provider-readiness/internal/wait"
)

// clusterResource adds what a gate that owns something needs: a real Read, a Delete and import.
type clusterResource struct{ gateResource }

var _ resource.ResourceWithImportState = (*clusterResource)(nil)

// Read never fails: a workspace that is out of reach must not break a plan.
func (r *clusterResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state, w := unchecked(req.State.Raw), waiter{env: r.env, diags: &resp.Diagnostics}
	g := readCluster(state)
	order := g.order
	order.ID, order.Pin = state.field("cluster_id").text(), order.Pin && !state.field("pin_refused").flag()

	var health databricks.ClusterHealth
	if session, err := g.open(r.env); err != nil {
		health.Unread = err.Error()
	} else {
		limited, cancel := context.WithTimeout(ctx, r.kind.readSpec(state).timing.policies[onCreate].AttemptTimeout)
		defer cancel()
		health = session.Inspect(limited, order)
	}

	switch {
	case health.Gone:
		next := "This apply makes a new one, and the mounts are adopted again with it."
		if order.Spec == nil {
			next = "Point existing_cluster_id at a live cluster, or remove it so that this resource makes one."
		}
		w.warn(fmt.Sprintf("The mount cluster is gone. %s was deleted or purged. %s", order.ID, next))
		resp.State.RemoveResource(ctx)
	case health.Unread != "":
		w.warn(fmt.Sprintf("The mount cluster could not be read. The state of %s is kept as it was. %s", order.ID, health.Unread))
	default:
		w.warn(health.Warnings...)
		resp.State.Raw = results{"drift": textList(health.Drift)}.over(req.State.Raw)
	}
}

func (r *clusterResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := unchecked(req.State.Raw)
	g, s := readCluster(state), r.kind.readSpec(state)
	if g.order.Spec == nil {
		return
	}
	s.kind.complaint = "Mount cluster not deleted"
	waiter{env: r.env, diags: &resp.Diagnostics}.run(ctx, s, onDelete, func() (job, error) {
		session, err := g.open(r.env)
		if err != nil {
			return job{}, err
		}
		return job{checks: []wait.Check{{Name: "cluster", Probe: session.Removal(state.field("cluster_id").text())}},
			finish: func(context.Context, bool) ending {
				return ending{advice: "A second destroy resumes. If the whole workspace is gone, remove this resource from state."}
			}}, nil
	})
}

// ImportState takes host/cluster-id, or the cluster's address in the browser.
func (r *clusterResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	address, query, _ := strings.Cut(strings.TrimSpace(req.ID), "?")
	host, err := databricks.ParseHost(address)
	segments := strings.Split(strings.Trim(address[strings.Index(address, "://")+1:], "/"), "/")
	if err != nil || len(segments) < 2 {
		resp.Diagnostics.AddError("Invalid import id", "Give the host and the cluster id, such as adb-123.4.azuredatabricks.net/0123-456789-abcdefgh.")
		return
	}
	id, hostText := segments[len(segments)-1], strings.TrimSuffix(host.String()+"?"+query, "?")
	for name, value := range map[string]string{"host": hostText, "id": id, "cluster_id": id} {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), value)...)
	}
}
