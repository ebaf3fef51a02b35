package provider_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/provider"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// These tests hold the promise that state which a release wrote keeps loading. Each folder of testdata/state and
// testdata/moved has a configuration and its state. Add folders; never edit a state.
// READINESS_UPDATE=1 writes a state that is missing.

const (
	fixtureScope  = "/subscriptions/s/resourceGroups/g"
	fixtureSubnet = fixtureScope + "/providers/Microsoft.Network/virtualNetworks/v/subnets/one"
)

// fixture is one of those folders, with the services that it names.
type fixture struct {
	t      *testing.T
	folder string
	ws     *sim.Workspace
	arm    azureCloud
	data   *sim.DataPlane
	ec2    *sim.EC2
}

func eachFixture(t *testing.T, parent string, test func(*testing.T, *fixture)) {
	t.Parallel()
	folders, err := filepath.Glob(parent + "/*")
	testenv.NoError(t, err)
	testenv.AtLeast(t, len(folders), 1)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			f := &fixture{t: t, folder: folder, ws: testenv.Workspace(t), arm: newAzure(t),
				ec2: testenv.Started(t, sim.NewEC2())}
			f.data = testenv.Started(t, sim.NewDataPlane(f.arm.entra))
			sim.ServeAccount(f.ws)
			f.ws.AddPrincipal("Groups", "displayName", "analysts")
			f.ws.SetOwner("catalog main", "carol@example.test")
			f.ws.Grant("catalog main", sim.UserName, "BROWSE")
			f.arm.On("GET "+fixtureSubnet, sim.Text(200, `{"id":"`+fixtureSubnet+`","properties":{"provisioningState":"Succeeded"}}`))
			f.arm.Assign(fixtureScope, sim.BlobReader)
			f.arm.On("PUT "+thing, sim.Status("Done"))
			f.arm.On("GET "+thing, sim.Status("Succeeded"))
			test(t, f)
		})
	}
}

// standIns has the name under which a fixture knows each server's address.
func (f *fixture) standIns() map[string]string {
	return map[string]string{"workspace.example.test:443": f.ws.Address(), "data.example.test:443": f.data.Address()}
}

// ourAddress is this provider in a state. It changes with make rename, as a user's does with state replace-provider.
var ourAddress = regexp.MustCompile(`(provider\[\\"[a-z.]+/)[\w-]+/readiness\\"`)

func (f *fixture) read(name string) string {
	content, err := os.ReadFile(filepath.Join(f.folder, name))
	testenv.NoError(f.t, err)
	text := ourAddress.ReplaceAllString(string(content), "${1}"+testenv.Source+`\"`)
	for standIn, address := range f.standIns() {
		text = strings.ReplaceAll(text, standIn, address)
	}
	return text
}

func (f *fixture) config() string {
	azure := azureSettings(f.arm.entra, bySecret+fmt.Sprintf("resource_manager_endpoint = %q", f.arm.URL))
	return withAWS(f.ec2.URL, azure) + f.read("main.tf")
}

func (f *fixture) needsRecording() bool {
	_, err := os.Stat(filepath.Join(f.folder, "state.json"))
	return os.IsNotExist(err) && os.Getenv("READINESS_UPDATE") != ""
}

func (f *fixture) record(project *testenv.Project) {
	state := project.Read("terraform.tfstate")
	for standIn, address := range f.standIns() {
		state = strings.ReplaceAll(state, address, standIn)
	}
	testenv.NoError(f.t, os.WriteFile(filepath.Join(f.folder, "state.json"), []byte(state), 0o600))
}

func (f *fixture) load() *testenv.Project {
	project := testenv.BareProject(f.t, f.config())
	project.Write("terraform.tfstate", f.read("state.json"))
	project.Run("init")
	return project
}

// keeps fails if the project's state has lost a value of the fixture's.
func (f *fixture) keeps(project *testenv.Project, names ...string) {
	before, now := attributesIn(f.t, f.read("state.json")), attributesIn(f.t, project.Read("terraform.tfstate"))
	if names == nil {
		names = slices.Sorted(maps.Keys(before))
	}
	for _, name := range names {
		if !holds(now[name], before[name]) {
			f.t.Errorf("%s was %v, and is now %v", name, before[name], now[name])
		}
	}
}

func resourceTypes(t *testing.T) []string {
	schemas, err := provider.NewServer("test", testenv.Network()).
		GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	testenv.NoError(t, err)
	testenv.AtLeast(t, len(schemas.ResourceSchemas), 1)
	return slices.Sorted(maps.Keys(schemas.ResourceSchemas))
}

func TestEveryResourceHasAReleasedState(t *testing.T) {
	for _, name := range resourceTypes(t) {
		folder := "testdata/state/" + strings.TrimPrefix(name, "readiness_") + "-v0"
		config, err := os.ReadFile(folder + "/main.tf")
		if err != nil {
			t.Errorf("%s has no state to hold it to. Write %s/main.tf, and run with READINESS_UPDATE=1", name, folder)
			continue
		}
		testenv.Contains(t, string(config), `resource "`+name+`"`)
	}
}

func TestReleasedStateLoadsWithAnEmptyPlanAndIsDestroyed(t *testing.T) {
	eachFixture(t, "testdata/state", func(t *testing.T, f *fixture) {
		config := f.config()
		if f.needsRecording() {
			project := testenv.NewProject(t, config)
			project.Run("apply")
			f.record(project)
			return
		}
		ownsCluster := strings.Contains(config, "readiness_mount_cluster")
		if ownsCluster {
			f.ws.AddCluster(releasedCluster())
		}
		project := f.load()
		testenv.Lacks(t, project.Run("plan", "-detailed-exitcode"), "Warning")
		waitsOnDestroy := strings.Contains(config, "readiness_drain_gate") ||
			strings.Contains(strings.Join(strings.Fields(config), " "), `when = "destroy"`)
		project.Write("main.tf", rewaited(t, config, ownsCluster))
		if waitsOnDestroy {
			testenv.Contains(t, project.Run("plan"), "0 to add, 1 to change, 0 to destroy")
		} else {
			project.Run("plan", "-detailed-exitcode")
		}

		project.Write("main.tf", config)
		project.Run("apply", "-refresh-only")
		f.keeps(project)
		if !ownsCluster {
			testenv.Equal(t, attributesIn(t, project.Read("terraform.tfstate"))["ready"], true)
		}

		project.Write("terraform.tfstate", f.read("state.json"))
		testenv.Contains(t, project.Run("destroy"), "1 destroyed")
		testenv.Equal(t, len(f.ws.Clusters()), 0)
		requests := f.ws.Count("") + f.arm.Count("") + f.data.Count("") + f.ec2.Count("")
		switch {
		case strings.Contains(config, fixtureSubnet):
			testenv.AtLeast(t, f.arm.Count(fixtureSubnet), 1)
		case strings.Contains(config, "readiness_drain_gate"):
			testenv.AtLeast(t, f.ec2.Count("Action=DescribeInstances"), 1)
		case ownsCluster || waitsOnDestroy:
			testenv.AtLeast(t, requests, 1)
		default:
			testenv.Equal(t, requests, 0)
		}

		testenv.Contains(t, project.Run("apply"), "1 added") // The configuration still works too.
	})
}

// rewaited edits how the last resource waits: it removes each argument that is set, and adds each that is not.
func rewaited(t *testing.T, config string, ownsCluster bool) string {
	file, problems := hclwrite.ParseConfig([]byte(config), "main.tf", hcl.InitialPos)
	testenv.Equal(t, problems.HasErrors(), false)
	blocks := file.Body().Blocks()
	body := blocks[len(blocks)-1].Body()
	arguments := []string{"name", "stable_for"}
	if !ownsCluster {
		arguments = append(arguments, "grace", "min_wait", "on_failure", "polling", "timeouts")
	}
	if body.GetAttribute("api_version") != nil {
		body.SetAttributeValue("api_version", cty.StringVal("2025-01-01"))
	}
	for _, name := range arguments {
		if body.RemoveAttribute(name) == nil && !body.RemoveBlock(body.FirstMatchingBlock(name, nil)) {
			body.AppendUnstructuredTokens(hclwrite.Tokens{{Bytes: []byte(howToWait[name][0] + "\n")}})
		}
	}
	return string(file.Bytes())
}

// releasedCluster is what the mount_cluster fixtures made.
func releasedCluster() sim.Cluster {
	return sim.Cluster{State: "TERMINATED", Pinned: true, Spec: map[string]any{
		"cluster_name": "mounts", "autotermination_minutes": 20,
		"spark_version": "17.3.x-scala2.13", "node_type_id": "small-disk",
		"data_security_mode": "SINGLE_USER", "single_user_name": sim.UserName,
		"spark_conf": map[string]any{
			"spark.sql.shuffle.partitions": "1", "spark.master": "local[*]",
			"spark.databricks.cluster.profile": "singleNode",
		},
		"custom_tags": map[string]any{"Team": "data", "ResourceClass": "SingleNode", "readiness_marker": "m"},
	}}
}

// Such a state has the move but not the first update, so it has only the sleep's id, triggers and durations.
func TestAReleasedStateOfAJustMovedSleepFinishesItsMove(t *testing.T) {
	eachFixture(t, "testdata/moved", func(t *testing.T, f *fixture) {
		if f.needsRecording() {
			mirrorTime(t)
			project := testenv.NewProject(t, f.read("before.tf"))
			project.Run("apply")
			project.Write("main.tf", f.config())
			project.Run("apply", "-refresh-only")
			f.record(project)
			return
		}
		project := f.load()
		testenv.Contains(t, project.Run("destroy"), "The moved gate checked nothing", "1 destroyed")
		project.Write("terraform.tfstate", f.read("state.json"))
		testenv.Contains(t, project.Run("apply"), "create_duration is dropped", "0 added, 1 changed, 0 destroyed")
		f.keeps(project, "id", "triggers")
		project.Run("plan", "-detailed-exitcode")
		testenv.Equal(t, f.arm.Count(""), 0)
		project.Run("destroy")
		testenv.Equal(t, f.arm.trace(), "GET one")
	})
}

func attributesIn(t *testing.T, state string) map[string]any {
	var parsed struct {
		Resources []struct {
			Instances []struct{ Attributes map[string]any }
		}
	}
	testenv.NoError(t, json.Unmarshal([]byte(state), &parsed))
	return parsed.Resources[0].Instances[0].Attributes
}

// holds says that a value has all that it had. Its objects may have gained fields.
func holds(now, before any) bool {
	switch before := before.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		return !slices.ContainsFunc(slices.Collect(maps.Keys(before)),
			func(name string) bool { return !holds(fields[name], before[name]) })
	case []any:
		elements, _ := now.([]any)
		return slices.EqualFunc(elements, before, holds)
	}
	return before == nil || now == before
}
