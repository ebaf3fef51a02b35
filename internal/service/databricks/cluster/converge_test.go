package cluster_test

import (
	"maps"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/service/databricks/cluster"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

// converge advances until there is a verdict.
func converge(t *testing.T, ws *sim.Workspace, desired cluster.Desired) (id string, seen wait.Observation) {
	t.Helper()
	provisioner := cluster.NewProvisioner(dbtest.WithToken(t, ws.URL), desired)
	for i := 0; i < 60 && seen.Verdict != wait.Ready && seen.Verdict != wait.Failed; i++ {
		seen = provisioner.Advance(t.Context())
	}
	return provisioner.ClusterID(), seen
}

func TestDriftIsFoundAndHealed(t *testing.T) {
	type fields = map[string]any
	full := cluster.Spec{Name: "n", SparkVersion: "v", NodeType: "small-disk", Policy: "p",
		AccessMode: "DATA_SECURITY_MODE_DEDICATED",
		SingleUser: sim.UserName, InstanceProfile: "arn", ServiceAccount: "a@b", AutoTermination: new(0),
		SparkConf: map[string]string{"k": "v"}, Tags: map[string]string{"k": "v"}}
	for _, c := range []struct {
		spec cluster.Spec
		edit fields
		want string
	}{
		{full, fields{"cluster_name": "x", "spark_version": "x", "policy_id": nil}, "cluster_name policy_id spark_version"},
		{full, fields{"driver_node_type_id": "x", "autotermination_minutes": 30}, "autotermination_minutes node_type_id"},
		{full, fields{"node_type_id": nil, "instance_pool_id": "x"}, "node_type_id"},
		{full, fields{"data_security_mode": "NONE", "single_user_name": nil}, "data_security_mode single_user_name"},
		{full, fields{"aws_attributes": nil, "gcp_attributes": nil}, "google_service_account instance_profile_arn"},
		{full, fields{"spark_conf": fields{"k": "x"}, "custom_tags": nil}, "custom_tags spark_conf"},
		{full, fields{"single_user_name": strings.ToUpper(sim.UserName), "spark_conf": fields{"k": "v", "theirs": "x"}}, ""},
		{cluster.Spec{Pool: "p"}, nil, ""},
		{cluster.Spec{Pool: "p"}, fields{"instance_pool_id": "x"}, "instance_pool_id"},
		{cluster.Spec{AccessMode: "NONE", SingleUser: "unused"}, fields{"data_security_mode": nil}, ""},
		{cluster.Spec{}, fields{"cluster_name": "x", "node_type_id": "x", "autotermination_minutes": 30}, ""},
		{cluster.Spec{}, fields{"data_security_mode": "USER_ISOLATION"}, "data_security_mode"},
		{cluster.Spec{}, fields{"data_security_mode": "USER_ISOLATION", "custom_tags": nil}, ""}, // imported
	} {
		ws := testenv.Workspace(t)
		desired := cluster.Desired{Spec: &c.spec, Former: c.spec}
		desired.ID, _ = converge(t, ws, desired)
		drift := func() string {
			health := cluster.Inspect(t.Context(), dbtest.WithToken(t, ws.URL), desired)
			return string(health.Unread) + strings.Join(health.Drift, " ")
		}
		ws.Change(desired.ID, func(stored *sim.Cluster) { maps.Copy(stored.Spec, c.edit) })
		testenv.Equal(t, drift(), c.want)
		if c.want != "" {
			_, seen := converge(t, ws, desired)
			dbtest.WantVerdict(t, seen, wait.Ready)
			testenv.Equal(t, drift(), "")
		}
	}
}

func TestAnUpdateWaitsForItsRestart(t *testing.T) {
	for _, reply := range []sim.Reply{nil, sim.After(sim.Reset)} {
		ws := testenv.Workspace(t)
		id := ws.AddCluster(sim.Cluster{State: "RUNNING", StaleReads: 10})
		ws.FailStarts("AWS_MAX_SPOT_INSTANCE_COUNT_EXCEEDED_FAILURE")
		ws.Script("/clusters/update", sim.Times(1, reply))
		_, seen := converge(t, ws, cluster.Desired{ID: id, Spec: &cluster.Spec{NodeType: "huge"}})
		dbtest.WantVerdict(t, seen, wait.Failed, "quota is used up")
		testenv.Equal(t, ws.Count("/commands/execute")+ws.Count("/clusters/start"), 0)
	}
}

func TestABriefRefusalAndThrottlingPass(t *testing.T) {
	ws := testenv.Workspace(t)
	const throttled = "GCP_API_RATE_QUOTA_EXCEEDED CLIENT_ERROR"
	ws.FailStarts(throttled, throttled, throttled, "RATE_LIMITED CLIENT_ERROR")
	ws.Script("/clusters/pin", sim.Times(3, sim.APIError(403, "PERMISSION_DENIED", "Not yet.")))
	_, seen := converge(t, ws, cluster.Desired{Spec: &cluster.Spec{}, Pin: true})
	dbtest.WantVerdict(t, seen, wait.Ready)
	if !ws.Clusters()[0].Pinned {
		t.Errorf("the cluster is not pinned after %d tries", ws.Count("/clusters/pin"))
	}
}

func TestAWorkspacesRequirementsAreMet(t *testing.T) {
	for _, c := range []struct {
		spec      cluster.Spec
		encrypted bool
		sent      string
	}{
		{cluster.Spec{NodeType: "small-no-disk"}, false, `"ebs_volume_count":1`},
		{cluster.Spec{Name: "n"}, true, `"driver_node_type_id":"large-disk"`},
		{cluster.Spec{Pool: "p"}, false, `"driver_instance_pool_id":"p"`},
	} {
		for _, route := range []string{"/clusters/create", "/clusters/update"} {
			ws, desired := testenv.Workspace(t), cluster.Desired{Spec: &c.spec}
			if route == "/clusters/update" {
				desired.ID, _ = converge(t, ws, cluster.Desired{Spec: &cluster.Spec{}})
			}
			if c.encrypted {
				ws.DemandEncryption()
			}
			_, seen := converge(t, ws, desired)
			dbtest.WantVerdict(t, seen, wait.Ready)
			testenv.Contains(t, ws.Requests(route)[ws.Count(route)-1].Body, c.sent)
		}
	}

	ws := testenv.Workspace(t)
	ws.DemandEncryption()
	_, seen := converge(t, ws, cluster.Desired{Spec: &cluster.Spec{NodeType: "small-disk", Policy: "p"}})
	testenv.Contains(t, dbtest.Text(seen), "Set node_type_id to one of them")
	testenv.Contains(t, ws.Requests("/clusters/create")[0].Body, `"apply_policy_default_values":true`)
}
