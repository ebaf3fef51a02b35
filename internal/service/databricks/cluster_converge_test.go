package databricks_test

import (
	"maps"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

// converge advances until there is a verdict.
func converge(t *testing.T, ws *sim.Workspace, desired databricks.DesiredCluster) (id string, seen observe.Observation) {
	t.Helper()
	cluster := withToken(t, ws.URL).Provision(desired)
	for i := 0; i < 60 && seen.Verdict != wait.Ready && seen.Verdict != wait.Failed; i++ {
		seen = cluster.Advance(t.Context())
	}
	return cluster.ClusterID(), seen
}

func TestDriftIsFoundAndHealed(t *testing.T) {
	type fields = map[string]any
	full := databricks.ClusterSpec{Name: "n", SparkVersion: "v", NodeType: "small-disk", Policy: "p", AccessMode: "DATA_SECURITY_MODE_DEDICATED",
		SingleUser: sim.UserName, InstanceProfile: "arn", ServiceAccount: "a@b", AutoTermination: new(0),
		SparkConf: map[string]string{"k": "v"}, Tags: map[string]string{"k": "v"}}
	for _, c := range []struct {
		spec databricks.ClusterSpec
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
		{databricks.ClusterSpec{Pool: "p"}, nil, ""},
		{databricks.ClusterSpec{Pool: "p"}, fields{"instance_pool_id": "x"}, "instance_pool_id"},
		{databricks.ClusterSpec{AccessMode: "NONE", SingleUser: "unused"}, fields{"data_security_mode": nil}, ""},
		{databricks.ClusterSpec{}, fields{"cluster_name": "x", "node_type_id": "x", "autotermination_minutes": 30}, ""},
		{databricks.ClusterSpec{}, fields{"data_security_mode": "USER_ISOLATION"}, "data_security_mode"},
		{databricks.ClusterSpec{}, fields{"data_security_mode": "USER_ISOLATION", "custom_tags": nil}, ""}, // imported
	} {
		ws := testenv.Workspace(t)
		desired := databricks.DesiredCluster{Spec: &c.spec, Former: c.spec}
		desired.ID, _ = converge(t, ws, desired)
		drift := func() string {
			health := withToken(t, ws.URL).Inspect(t.Context(), desired)
			return health.Unread + strings.Join(health.Drift, " ")
		}
		ws.Change(desired.ID, func(cluster *sim.Cluster) { maps.Copy(cluster.Spec, c.edit) })
		testenv.Equal(t, drift(), c.want)
		if c.want != "" {
			_, seen := converge(t, ws, desired)
			wantVerdict(t, seen, wait.Ready)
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
		_, seen := converge(t, ws, databricks.DesiredCluster{ID: id, Spec: &databricks.ClusterSpec{NodeType: "huge"}})
		wantVerdict(t, seen, wait.Failed, "quota is used up")
		testenv.Equal(t, ws.Count("/commands/execute")+ws.Count("/clusters/start"), 0)
	}
}

func TestABriefRefusalAndThrottlingPass(t *testing.T) {
	ws := testenv.Workspace(t)
	const throttled = "GCP_API_RATE_QUOTA_EXCEEDED CLIENT_ERROR"
	ws.FailStarts(throttled, throttled, throttled, "RATE_LIMITED CLIENT_ERROR")
	ws.Script("/clusters/pin", sim.Times(3, sim.APIError(403, "PERMISSION_DENIED", "Not yet.")))
	_, seen := converge(t, ws, databricks.DesiredCluster{Spec: &databricks.ClusterSpec{}, Pin: true})
	wantVerdict(t, seen, wait.Ready)
	testenv.Equal(t, ws.Clusters()[0].Pinned, true)
}

func TestAWorkspacesDemandsAreMet(t *testing.T) {
	for _, c := range []struct {
		spec      databricks.ClusterSpec
		encrypted bool
		sent      string
	}{
		{databricks.ClusterSpec{NodeType: "small-no-disk"}, false, `"ebs_volume_count":1`},
		{databricks.ClusterSpec{Name: "n"}, true, `"driver_node_type_id":"large-disk"`},
		{databricks.ClusterSpec{Pool: "p"}, false, `"driver_instance_pool_id":"p"`},
	} {
		for _, route := range []string{"/clusters/create", "/clusters/update"} {
			ws, desired := testenv.Workspace(t), databricks.DesiredCluster{Spec: &c.spec}
			if route == "/clusters/update" {
				desired.ID, _ = converge(t, ws, databricks.DesiredCluster{Spec: &databricks.ClusterSpec{}})
			}
			if c.encrypted {
				ws.DemandEncryption()
			}
			_, seen := converge(t, ws, desired)
			wantVerdict(t, seen, wait.Ready)
			testenv.Contains(t, ws.Requests(route)[ws.Count(route)-1].Body, c.sent)
		}
	}

	ws := testenv.Workspace(t)
	ws.DemandEncryption()
	_, seen := converge(t, ws, databricks.DesiredCluster{Spec: &databricks.ClusterSpec{NodeType: "small-disk", Policy: "p"}})
	testenv.Contains(t, text(seen), "Set node_type_id to one of them")
	testenv.Contains(t, ws.Requests("/clusters/create")[0].Body, `"apply_policy_default_values":true`)
}
