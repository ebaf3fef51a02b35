//go:build bench && linux

package bench_test

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"terraform-provider-readiness/internal/provider"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// gates makes workspace gates, with the default checks, on a workspace that is 3 s late.
func gates(t *testing.T, count int) (string, *sim.Workspace) {
	ws := testenv.Workspace(t)
	ws.Script("", sim.For(3*time.Second, sim.NoWorkers))
	return fmt.Sprintf(`provider "readiness" {
  ca_file    = %q
  databricks = { token = %q }
}
resource "readiness_workspace_gate" "many" {
  count      = %d
  host       = %q
  stable_for = "1s"
}`, testenv.RootFile, sim.Token, count, ws.URL), ws
}

func medianPlans(projects ...*testenv.Project) (medians []float64) {
	const rounds = 9
	took := make([][]float64, len(projects))
	for range rounds {
		for i, project := range projects {
			began := time.Now()
			project.Run("plan", "-detailed-exitcode")
			took[i] = append(took[i], time.Since(began).Seconds())
		}
	}
	for _, times := range took {
		medians = append(medians, slices.Sorted(slices.Values(times))[rounds/2])
	}
	return medians
}

func TestScale(t *testing.T) {
	r := &report{t: t}
	// Each part can be run alone, but only both are published.
	parts := 0
	for _, part := range []struct {
		name    string
		measure func(*testing.T, *report)
	}{{"gates", manyGates}, {"replies", largeReplies}} {
		t.Run(part.name, func(t *testing.T) { part.measure(t, r); parts++ })
	}
	if parts < 2 {
		fmt.Print(r.String())
		return
	}
	publish(t, "internal/bench/results/scale.txt", r.String())
}

func manyGates(t *testing.T, r *report) {
	testenv.NoError(t, testenv.Mirror("hashicorp", "time", testenv.Tool(t, "terraform-provider-time")))
	r.WriteString(usageHeading("One apply, all waiting at once"))
	apply := func(what, config string, count int) (*testenv.Project, usage) {
		project := testenv.BareProject(t, config)
		if what != "gates" {
			project.Write("versions.tf", "")
		}
		project.Run("init")
		u := applyAtOnce(t, project, count)
		r.WriteString(u.row(count, what))
		return project, u
	}
	sleeps := func(count int) string {
		return fmt.Sprintf("resource \"time_sleep\" \"many\" {\ncount = %d\ncreate_duration = \"4s\"\n}", count)
	}
	hundred, _ := gates(t, 100)
	thousand, ws := gates(t, 1000)
	gated, few := apply("gates", hundred, 100)
	_, many := apply("gates", thousand, 1000)
	slept, _ := apply("time_sleeps of 4 s", sleeps(100), 100)
	_, manySleeps := apply("time_sleeps of 4 s", sleeps(1000), 1000)

	// This is no target: Terraform writes its whole state after each resource, and a gate's is larger than a sleep's.
	requests := ws.Requests("")
	fmt.Fprintf(&r.Builder, "\n1000 gates take %.2f times the wall time of 1000 time_sleeps.\n"+
		"They make %d requests, the last after %.1f s. From then on only Terraform works.\n",
		many.wall/manySleeps.wall, len(requests), requests[len(requests)-1].At.Sub(many.began).Seconds())

	plans := medianPlans(gated, slept)
	fmt.Fprintf(&r.Builder, "\nA plan with no change, median of 9: %.2f s for 100 gates, %.2f s for 100 time_sleeps\n\nTargets\n", plans[0], plans[1])
	r.target("wall time, 1000 gates against 100", many.wall/few.wall, 10)
	r.target("memory, 1000 gates against 100", many.peakMB/few.peakMB, 10)
	r.target("memory in MB at 1000 gates", many.peakMB, 300)
	r.target("plan time, against time_sleep's", plans[0]/plans[1], 1.5)
}

// The provider runs in this process here, since its own exit would hide a leak.
func TestNothingIsLeftRunning(t *testing.T) {
	t.Setenv("TF_CLI_ARGS_apply", "-parallelism=1000")
	config, ws := gates(t, 1000)
	leak := regexp.MustCompile(`internal/(wait|probe|databricks|provider)\.|net/http\.\(\*(persistConn|Transport)\)`)
	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"readiness": func() (tfprotov6.ProviderServer, error) { return provider.NewServer("bench", testenv.Network()), nil },
		},
		Steps: []resource.TestStep{{Config: config, Check: func(*terraform.State) error {
			stacks := make([]byte, 64<<20)
			testenv.Eventually(t, "every goroutine and socket end", func() bool {
				return ws.OpenConnections() == 0 && !leak.Match(stacks[:runtime.Stack(stacks, true)])
			})
			fmt.Printf("No goroutine or socket is left after 1000 gates and %d requests.\n", ws.Count(""))
			return nil
		}}},
	})
}
