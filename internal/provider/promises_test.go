package provider_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-readiness/internal/provider"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// These tests hold the two promises: HCL that worked keeps working, and state that was written keeps loading.

func describeAttributes(prefix string, attributes []*tfprotov6.SchemaAttribute) (lines []string) {
	for _, a := range attributes {
		kind := fmt.Sprint(a.Type)
		if a.NestedType != nil {
			kind = a.NestedType.Nesting.String()
			lines = append(lines, describeAttributes(prefix+"."+a.Name, a.NestedType.Attributes)...)
		}
		line := prefix + "." + a.Name + " " + strings.ReplaceAll(kind, "tftypes.", "")
		for _, flag := range []struct {
			set  bool
			name string
		}{{a.Required, "required"}, {a.Computed, "result"}, {a.Sensitive, "sensitive"}, {a.WriteOnly, "write-only"}} {
			if flag.set {
				line += " " + flag.name
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func describe(prefix string, block *tfprotov6.SchemaBlock) []string {
	lines := describeAttributes(prefix, block.Attributes)
	for _, nested := range block.BlockTypes {
		lines = append(lines, describe(prefix+"."+nested.TypeName+"{}", nested.Block)...)
	}
	return lines
}

func TestNoArgumentIsRemovedOrRetyped(t *testing.T) {
	schemas, err := provider.NewServer("test", testenv.Network()).GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	testenv.NoError(t, err)
	current := describe("provider", schemas.Provider.Block)
	for name, schema := range schemas.ResourceSchemas {
		current = append(current, describe(name, schema.Block)...)
	}
	for name, action := range schemas.ActionSchemas {
		current = append(current, describe("action."+name, action.Schema.Block)...)
	}
	for name, schema := range schemas.EphemeralResourceSchemas {
		current = append(current, describe("ephemeral."+name, schema.Block)...)
	}
	slices.Sort(current)

	const snapshot = "testdata/schema.txt"
	content, err := os.ReadFile(snapshot)
	testenv.NoError(t, err)
	for line := range strings.Lines(string(content)) {
		if !slices.Contains(current, strings.TrimSpace(line)) {
			t.Errorf("this was released, and has changed or gone: %s", line)
		}
	}
	if whole := strings.Join(current, "\n") + "\n"; !t.Failed() && whole != string(content) {
		if os.Getenv("READINESS_UPDATE") == "" {
			t.Fatal("the schema has grown; record that with READINESS_UPDATE=1")
		}
		testenv.NoError(t, os.WriteFile(snapshot, []byte(whole), 0o600))
	}
}

// Each folder of testdata/state holds a configuration and the state that a release wrote for it. Add folders; never edit one.
func TestReleasedStateLoadsWithAnEmptyPlanAndIsDestroyed(t *testing.T) {
	t.Parallel()
	folders, err := filepath.Glob("testdata/state/*")
	testenv.NoError(t, err)
	testenv.Equal(t, len(folders) >= 5, true)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			ws, arm, ec2 := testenv.Workspace(t), newAzure(t), testenv.Started(t, sim.NewEC2())
			const standIn = "workspace.example.test:443"
			read := func(name string) (string, error) {
				content, err := os.ReadFile(filepath.Join(folder, name))
				return strings.ReplaceAll(string(content), standIn, ws.Address()), err
			}
			config, err := read("main.tf")
			testenv.NoError(t, err)
			project := testenv.NewProject(t, withAWS(ec2.URL, azureSettings(arm.entra, bySecret+fmt.Sprintf("resource_manager_endpoint = %q", arm.URL)))+config)

			state, err := read("state.json")
			if os.IsNotExist(err) && os.Getenv("READINESS_UPDATE") != "" {
				arm.On("PUT "+thing, sim.Status("Done"))
				project.Run("apply")
				written := strings.ReplaceAll(project.Read("terraform.tfstate"), ws.Address(), standIn)
				testenv.NoError(t, os.WriteFile(filepath.Join(folder, "state.json"), []byte(written), 0o600))
				return
			}
			testenv.NoError(t, err)
			ws.AddCluster(sim.Cluster{State: "TERMINATED", Pinned: true, Spec: map[string]any{ // as mount_cluster-v0 made it
				"cluster_name": "mounts", "autotermination_minutes": 20, "spark_version": "17.3.x-scala2.13", "node_type_id": "small-disk",
				"data_security_mode": "SINGLE_USER", "single_user_name": sim.UserName,
				"spark_conf":  map[string]any{"spark.sql.shuffle.partitions": "1", "spark.master": "local[*]", "spark.databricks.cluster.profile": "singleNode"},
				"custom_tags": map[string]any{"Team": "data", "ResourceClass": "SingleNode", "readiness_marker": "m"},
			}})
			project.Write("terraform.tfstate", state)
			project.Run("init")
			testenv.Lacks(t, project.Run("plan", "-detailed-exitcode"), "Warning")

			project.Run("apply", "-refresh-only")
			rewritten := attributesIn(t, project.Read("terraform.tfstate"))
			for name, value := range attributesIn(t, state) {
				if !holds(rewritten[name], value) {
					t.Errorf("%s was %v, and is now %v", name, value, rewritten[name])
				}
			}

			project.Write("terraform.tfstate", state)
			testenv.Contains(t, project.Run("destroy"), "1 destroyed")
			testenv.Equal(t, len(ws.Clusters()) == 0, strings.Contains(config, "readiness_mount_cluster"))
			testenv.Equal(t, ec2.Count("Action=DescribeInstances") > 0, strings.Contains(config, "readiness_drain_gate"))
		})
	}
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
		return !slices.ContainsFunc(slices.Collect(maps.Keys(before)), func(name string) bool { return !holds(fields[name], before[name]) })
	case []any:
		elements, _ := now.([]any)
		return slices.EqualFunc(elements, before, holds)
	}
	return now == before
}
