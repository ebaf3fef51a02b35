package provider_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

const (
	theCluster   = "readiness_mount_cluster.this"
	theMount     = "terraform_data.mount"
	firstCluster = "0101-000000-sim"
	profile      = `instance_profile_arn = "arn:aws:iam::1:instance-profile/mounts"`
)

// mountCluster has a dependent that, like a mount, is replaced when the id changes or is unknown.
func mountCluster(host string, arguments ...string) string {
	return withToken() + fmt.Sprintf(`
resource "readiness_mount_cluster" "this" {
  host = %q
  %s%s
}
resource "terraform_data" "mount" { triggers_replace = readiness_mount_cluster.this.cluster_id }
`, host, quick, strings.ReplaceAll(strings.Join(arguments, "\n"), "; ", "\n"))
}

func inPlace() resource.ConfigPlanChecks {
	return plans(theCluster, plancheck.ResourceActionUpdate,
		plancheck.ExpectResourceAction(theMount, plancheck.ResourceActionNoop),
		plancheck.ExpectKnownValue(theCluster, tfjsonpath.New("cluster_id"), knownvalue.NotNull()))
}

// checking runs assertions after a step.
func checking(assert func()) resource.TestCheckFunc {
	return func(*terraform.State) error { assert(); return nil }
}

func specOf(t *testing.T, c sim.Cluster) string {
	spec, err := json.Marshal(c.Spec)
	testenv.NoError(t, err)
	return string(spec)
}

func autoTerminate(c *sim.Cluster) {
	c.State, c.StopCode, c.StopType = "TERMINATED", "INACTIVITY", "SUCCESS"
}

func TestMountClusterLife(t *testing.T) {
	a, ws, other := accept(t), testenv.Workspace(t), testenv.Workspace(t)
	ws.Script("/clusters/get", sim.Times(2, sim.Deleted))
	only := func() sim.Cluster { return ws.Clusters()[0] }
	const changed = `cluster_name = "renamed"; instance_pool_id = "pool"; custom_tags = { b = "2" }; ` +
		`autotermination_minutes = 0; data_security_mode = "none"`
	var writes int

	a.run(step{
		Config: mountCluster(ws.URL, profile, `custom_tags = { a = "1" }; spark_conf = { "spark.master" = "local[2]" }`),
		Check: checking(func() {
			testenv.Contains(t, specOf(t, only()), `"spark_version":"17.3.x-scala2.13"`, `"node_type_id":"small-disk"`,
				`"num_workers":0`,
				`"single_user_name":"`+sim.UserName, `"autotermination_minutes":10`, `"ResourceClass":"SingleNode"`,
				"local[2]", "instance-profile/mounts")
			testenv.Equal(t, fmt.Sprint(only().State, only().Pinned, only().Contexts), "RUNNINGtrue 0")
			testenv.Contains(t, ws.Requests("/commands/execute")[0].Body, "dbutils.fs.mounts()")
		}),
	}, step{ // Auto-termination is not drift, and reading starts nothing.
		PreConfig: func() { ws.Change(firstCluster, autoTerminate); writes = ws.Count("POST /") },
		Config: mountCluster(ws.URL, profile,
			`custom_tags = { a = "1" }; spark_conf = { "spark.master" = "local[2]" }`), PlanOnly: true,
	}, step{
		PreConfig: func() {
			testenv.Equal(t, ws.Count("POST /"), writes)
			testenv.Equal(t, a.said(), "")
			ws.Change(firstCluster, func(c *sim.Cluster) {
				c.Spec["init_scripts"], c.Spec["custom_tags"].(map[string]any)["theirs"] = "kept", "kept"
			})
		},
		Config: mountCluster(strings.ToUpper(ws.Address())+"/", profile, changed), ConfigPlanChecks: inPlace(),
		Check: checking(func() {
			testenv.Contains(t, specOf(t, only()), `"init_scripts":"kept"`, `"theirs":"kept"`, `"b":"2"`, "local[*]",
				"renamed", `"autotermination_minutes":0`, "readiness_marker")
			testenv.Lacks(t, specOf(t, only()), `"a":"1"`, "node_type_id", "single_user_name")
			testenv.Equal(t, only().State, "RUNNING")
			testenv.Equal(t, ws.Count("/commands/execute"), 2)
		}),
	}, step{ // A lost pin is fixed with no start.
		PreConfig: func() { ws.Change(firstCluster, func(c *sim.Cluster) { autoTerminate(c); c.Pinned = false }) },
		Config:    mountCluster(ws.URL, profile, changed), ConfigPlanChecks: inPlace(),
		Check: checking(func() { testenv.Equal(t, fmt.Sprint(only().State, only().Pinned), "TERMINATEDtrue") }),
	}, step{
		PreConfig: func() { ws.Change(firstCluster, func(c *sim.Cluster) { delete(c.Spec, "aws_attributes") }) },
		Config:    mountCluster(ws.URL, profile, changed), ConfigPlanChecks: inPlace(),
		Check: checking(func() { testenv.Contains(t, specOf(t, only()), "instance-profile/mounts") }),
	}, step{
		Config: mountCluster(ws.URL, "pinned = false"), ConfigPlanChecks: inPlace(),
		Check: checking(func() {
			if only().Pinned {
				t.Error("the cluster is still pinned")
			}
			testenv.Contains(t, specOf(t, only()), "terraform-readiness-mount", "SINGLE_USER", sim.UserName, "node_type_id")
			testenv.Lacks(t, specOf(t, only()), "instance_pool_id", "instance-profile")
		}),
	}, step{
		Config: mountCluster(other.URL), ConfigPlanChecks: plans(theCluster, plancheck.ResourceActionReplace),
	})
	testenv.Equal(t, len(ws.Clusters())+len(other.Clusters()), 0)
	var order []string
	for _, request := range other.Requests("POST /api/2.1/") {
		order = append(order, strings.TrimPrefix(request.URL.Path, "/api/2.1/clusters/"))
	}
	testenv.Equal(t, strings.Join(order, " "), "create pin delete unpin permanent-delete")
}

func TestOneApplyRecoversFromALostCluster(t *testing.T) {
	a, ws := accept(t), testenv.Workspace(t)
	a.run(step{Config: mountCluster(ws.URL)}, step{
		PreConfig: func() { ws.Lose(firstCluster, sim.Purged) }, Config: mountCluster(ws.URL),
		Check: then(theMount, func(got map[string]string) {
			testenv.Equal(t, got["triggers_replace"],
				ws.Clusters()[0].ID)
		}),
	})
	testenv.Contains(t, a.said(), "The mount cluster is gone", "stays mounted", "first apply with the mounts as they were")
}

func TestAClusterThatFailsToStartReachesState(t *testing.T) {
	a, ws := accept(t), testenv.Workspace(t)
	ws.FailStarts("GLOBAL_INIT_SCRIPT_FAILURE")
	a.run(step{Config: mountCluster(ws.URL), ExpectError: says("An init script failed", "tainted")})
	testenv.Equal(t, ws.Count("/clusters/create"), 1)
	testenv.Equal(t, len(ws.Clusters()), 0)
}

func TestRefreshWarnsAndKeepsItsState(t *testing.T) {
	a, ws := accept(t), testenv.Workspace(t)
	steps := []step{{Config: mountCluster(ws.URL)}}
	warns := func(warning string, cause func()) {
		steps = append(steps, step{PreConfig: func() { ws.Script("/clusters/"); a.said(); cause() },
			Config:           mountCluster(ws.URL),
			ConfigPlanChecks: plans(theCluster, plancheck.ResourceActionNoop),
			Check:            checking(func() { testenv.Contains(t, a.said(), warning) })})
	}
	for _, reply := range []sim.Reply{
		sim.APIError(403, "RESOURCE_DOES_NOT_EXIST", "m"), sim.APIError(500, "X", "Cluster 1 does not exist"),
		sim.Text(404, "<html>"), sim.Text(200, "{}"), sim.Reset,
	} {
		warns("could not be read", func() { ws.Script("/clusters/", sim.Always(reply)) })
	}
	warns(`set single_user_name = "`+sim.UserName+`", then apply with -target`, func() {
		ws.Change(firstCluster, func(c *sim.Cluster) { c.Spec["single_user_name"] = "other@example.test" })
	})
	unharmed := len(steps)
	warns("ended with INIT_SCRIPT_FAILURE", func() {
		ws.Change(firstCluster, func(c *sim.Cluster) { c.State, c.StopCode = "TERMINATED", "INIT_SCRIPT_FAILURE" })
	})
	warns("SINGLE_USER, then apply with -target", func() {
		ws.Change(firstCluster, func(c *sim.Cluster) {
			c.Spec["data_security_mode"],
				c.Spec["single_user_name"] = "USER_ISOLATION", nil
		})
	})
	for i := unharmed; i < len(steps); i++ {
		steps[i].ConfigPlanChecks = inPlace()
	}
	a.run(steps...)
}

func TestAnInterruptedClusterReachesState(t *testing.T) {
	t.Parallel()
	slow := func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		time.Sleep(2 * time.Second)
		service.ServeHTTP(w, r)
	}
	for route, reply := range map[string]sim.Reply{"/clusters/create": slow, "/commands/status": sim.Hang} {
		ws := testenv.Workspace(t)
		ws.Script(route, sim.Always(reply))
		project := testenv.NewProject(t, mountCluster(ws.URL))
		interrupt(t, project, func() bool { return ws.Count(route) > 0 })
		testenv.Contains(t, project.Read("terraform.tfstate"), firstCluster, "tainted")
		testenv.Equal(t, ws.Clusters()[0].Contexts, 0)
		project.Run("destroy")
		testenv.Equal(t, len(ws.Clusters()), 0)
	}
}

func TestARefusedPinWarnsOnce(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*sim.Workspace){
		"not an admin": (*sim.Workspace).Demote,
		"the limit": func(ws *sim.Workspace) {
			for range 100 {
				ws.AddCluster(sim.Cluster{State: "TERMINATED", Pinned: true})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, ws := accept(t), testenv.Workspace(t)
			prepare(ws)
			a.run(step{Config: mountCluster(ws.URL)}) // The harness requires an empty plan afterwards.
			testenv.Contains(t, a.said(), "The cluster is not pinned", "30 days")
			testenv.Equal(t, ws.Count("/clusters/pin"), map[string]int{"not an admin": 4, "the limit": 1}[name])
		})
	}
}

func TestAClusterThatSomethingElseOwns(t *testing.T) {
	a, ws := accept(t), testenv.Workspace(t)
	theirs := `existing_cluster_id = "` + ws.AddCluster(sim.Cluster{State: "TERMINATING"}) + `"`
	state := func(want string) resource.TestCheckFunc {
		return checking(func() { testenv.Equal(t, fmt.Sprint(ws.Clusters()[0].State, ws.Clusters()[0].Pinned), want) })
	}
	a.run(
		step{Config: mountCluster(ws.URL, `existing_cluster_id = "dead"`),
			ExpectError: says("dead is gone", "Point existing_cluster_id")},
		step{Config: mountCluster(ws.URL, theirs), Check: state("RUNNINGfalse"),
			ConfigPlanChecks: plans(theCluster, plancheck.ResourceActionCreate,
				plancheck.ExpectKnownValue(theCluster, tfjsonpath.New("cluster_id"),
					knownvalue.StringExact(firstCluster)))},
		step{Config: mountCluster(ws.URL, theirs, "pinned = true"), Check: state("RUNNINGtrue"),
			ConfigPlanChecks: inPlace()},
		step{Config: mountCluster(ws.URL, theirs, "pinned = false"), Check: state("RUNNINGtrue")},
		step{Config: mountCluster(ws.URL), ConfigPlanChecks: plans(theCluster, plancheck.ResourceActionReplace)},
		// Giving up ownership.
		step{Config: mountCluster(ws.URL, `existing_cluster_id = "0101-000001-sim"`), ConfigPlanChecks: inPlace()},
	)
	testenv.Equal(t, len(ws.Clusters()), 2)
	for _, forbidden := range []string{"update", "unpin", "delete", "permanent-delete"} {
		testenv.Equal(t, ws.Count("/clusters/"+forbidden), 0)
	}
}

func TestImportAndADeleteThatFindsNothing(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	id := ws.AddCluster(sim.Cluster{State: "RUNNING"})
	project := testenv.NewProject(t, mountCluster(ws.Address(), `spark_conf = { "fs.key" = "storage-account-key" }`))
	project.Env = []string{"TF_LOG=TRACE"}
	testenv.Contains(t, project.Fail("import", theCluster, id), "Give the host and the cluster id")
	project.Run("import", theCluster, ws.URL+"/compute/clusters/"+id+"?o=1")

	ws.Script("/clusters/update", sim.Times(1, sim.Echo(405)))
	output := project.Fail("apply") + project.Run("apply")
	testenv.Contains(t, output, "will be updated in-place", `"fs.key":"[redacted]"`)
	testenv.Lacks(t, output, "storage-account-key")
	testenv.Contains(t, specOf(t, ws.Clusters()[0]), "someone else's", "storage-account-key")
	if !ws.Clusters()[0].Pinned {
		t.Error("the imported cluster was not pinned")
	}

	ws.Lose(id, sim.Purged)
	project.Run("destroy", "-refresh=false")
}

func TestMountClusterValidation(t *testing.T) {
	const host = `host = "h.example.test"; `
	wantRefusals(t, "readiness_mount_cluster", []refusal{
		{host + `existing_cluster_id = "a"; cluster_name = "b"`, "Invalid cluster_name",
			"together with existing_cluster_id"},
		{host + `existing_cluster_id = ""`, "Invalid existing_cluster_id", "empty"},
		{host + profile + `; google_service_account = "a@b"`, "Invalid google_service_account",
			"together with instance_profile_arn"},
		{host + profile + `; azure_workspace_resource_id = "/subscriptions/s"`, "Invalid instance_profile_arn",
			"together with azure"},
		{host + `instance_profile_arn = "arn:aws:iam::1:role/x"`, "Invalid instance_profile_arn", "A role's ARN"},
		{host + `node_type_id = "a"; instance_pool_id = "b"`, "Invalid instance_pool_id", "together with node_type_id"},
		{host + `autotermination_minutes = 5`, "Invalid autotermination_minutes", "from 10"},
		{host + `data_security_mode = "SINGLEUSER"`, "Invalid data_security_mode", `"SINGLE_USER"?`},
		{host + `custom_tags = { readiness_marker = "x" }`, "Invalid custom_tags", "another name"},
		{body: host + `existing_cluster_id = "a"; pinned = true; states { ready = ["RESIZING"] }`},
		{body: `host = UNKNOWN; existing_cluster_id = UNKNOWN; spark_conf = UNKNOWN; autotermination_minutes = UNKNOWN`},
	})
}
