//go:build bench && linux

package bench_test

import (
	"cmp"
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

// gates makes workspace gates on a workspace that is 3 s late. With the identity check, they would only measure SCIM's quota.
func gates(t *testing.T, count int) (string, *sim.Workspace) {
	ws := testenv.Workspace(t)
	ws.Script("", sim.For(3*time.Second, sim.NoWorkers))
	return fmt.Sprintf(`provider "readiness" {
  ca_file    = %q
  databricks { token = %q }
}
resource "readiness_workspace_gate" "many" {
  count      = %d
  host       = %q
  checks     = ["jobs", "spark_versions", "node_types"]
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

// sleeps makes time_sleeps with this many triggers each, which pad their state.
func sleeps(t *testing.T, count, triggers int) *testenv.Project {
	project := testenv.BareProject(t, fmt.Sprintf(`resource "time_sleep" "many" {
  count           = %d
  create_duration = "4s"
  triggers        = %[2]d == 0 ? null : { for i in range(%[2]d) : "argument_${i}" => "value" }
}`, count, triggers))
	project.Write("versions.tf", "")
	project.Run("init")
	return project
}

// timedApply is one apply, and the project that it left.
type timedApply struct {
	usage
	project *testenv.Project
	// requests is empty for sleeps.
	requests []sim.Request
}

func applyGates(t *testing.T, count int) timedApply {
	config, ws := gates(t, count)
	project := testenv.NewProject(t, config)
	return timedApply{applyAtOnce(t, project, count), project, ws.Requests("")}
}

func applySleeps(t *testing.T, count, triggers int) timedApply {
	project := sleeps(t, count, triggers)
	return timedApply{usage: applyAtOnce(t, project, count), project: project}
}

func (a timedApply) stateMB() float64 { return float64(len(a.project.Read("terraform.tfstate"))) / 1e6 }

func manyGates(t *testing.T, r *report) {
	testenv.NoError(t, testenv.Mirror("hashicorp", "time", testenv.Tool(t, "terraform-provider-time")))
	// This many triggers give a sleep about the state of a gate.
	const rounds, padding = 3, 26
	var applies [5][]timedApply
	for range rounds { // They take turns, so that a slow spell of the machine hits all of them.
		for i, apply := range []timedApply{
			applyGates(t, 100), applyGates(t, 1000), applySleeps(t, 100, 0), applySleeps(t, 1000, 0), applySleeps(t, 1000, padding),
		} {
			applies[i] = append(applies[i], apply)
		}
	}
	median := func(i int) timedApply {
		return slices.SortedFunc(slices.Values(applies[i]),
			func(a, b timedApply) int { return cmp.Compare(a.wall, b.wall) })[rounds/2]
	}
	few, many, fewSleeps, manySleeps, padded := median(0), median(1), median(2), median(3), median(4)
	r.WriteString(usageHeading("One apply, median of 3") + few.row(100, "gates") + many.row(1000, "gates") +
		fewSleeps.row(100, "time_sleeps of 4 s") + manySleeps.row(1000, "time_sleeps of 4 s") + padded.row(1000,
		"time_sleeps of 4 s, padded"))

	fmt.Fprintf(&r.Builder, "\n1000 gates take %.2f times the wall time of 1000 time_sleeps.\n"+
		"They make %d requests, the last after %.1f s.\nThe state has %.2f MB for the gates, %.2f MB for the sleeps, "+
		"and %.2f MB for the padded sleeps.\n",
		many.wall/manySleeps.wall, len(many.requests), many.requests[len(many.requests)-1].At.Sub(many.began).Seconds(),
		many.stateMB(), manySleeps.stateMB(), padded.stateMB())

	plans := medianPlans(few.project, fewSleeps.project)
	fmt.Fprintf(&r.Builder,
		"\nA plan with no change, median of 9: %.2f s for 100 gates, %.2f s for 100 time_sleeps\n\nTargets\n", plans[0], plans[1])
	r.target("wall time, 1000 gates against 100", many.wall/few.wall, 10)
	r.target("wall time, 1000 gates against padded sleeps", many.wall/padded.wall, 2)
	r.target("memory, 1000 gates against 100", many.peakMB/few.peakMB, 10)
	r.target("memory in MB at 1000 gates", many.peakMB, 300)
	r.target("plan time, against time_sleep's", plans[0]/plans[1], 1.5)
}

// The provider runs in this process here, since its own exit would hide a leak.
func TestNothingIsLeftRunning(t *testing.T) {
	t.Setenv("TF_CLI_ARGS_apply", "-parallelism=1000")
	config, ws := gates(t, 1000)
	leak := regexp.MustCompile(`readiness/(wait|internal/(httpcall|provider|service/[a-z/]+))\.|net/http\.\(\*(persistConn|Transport)\)`)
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
