//go:build bench && linux

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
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

type usage struct{ wall, cpu, peakMB float64 }

var peakMemory = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// sample notes the figures of the CLI's children, which are the provider's processes.
func (u *usage) sample(cli int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", cli))
	for _, list := range lists {
		children, _ := os.ReadFile(list) // Any of these can end while it is read.
		for child := range strings.FieldsSeq(string(children)) {
			status, _ := os.ReadFile("/proc/" + child + "/status")
			stat, _ := os.ReadFile("/proc/" + child + "/stat")
			peak, fields := peakMemory.FindSubmatch(status), strings.Fields(string(stat))
			if peak == nil || len(fields) < 15 || !strings.HasPrefix(fields[1], "(terraform-prov") {
				continue
			}
			number := func(text string) float64 { value, _ := strconv.ParseFloat(text, 64); return value }
			u.peakMB, u.cpu = max(u.peakMB, number(string(peak[1]))*1024/1e6), max(u.cpu, (number(fields[13])+number(fields[14]))/100)
		}
	}
}

// applyAtOnce lets all the resources wait together.
func applyAtOnce(t *testing.T, project *testenv.Project, count int) (u usage) {
	cmd, output := project.Command("apply", fmt.Sprint("-parallelism=", count))
	began, ended := time.Now(), make(chan error)
	testenv.NoError(t, cmd.Start())
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if u.wall = time.Since(began).Seconds(); err != nil || u.peakMB == 0 {
				t.Fatalf("%v, with %+v\n%.3000s", err, u, output.String()[max(output.Len()-3000, 0):])
			}
			return u
		case <-time.After(50 * time.Millisecond):
			u.sample(cmd.Process.Pid)
		}
	}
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
	testenv.NoError(t, testenv.Mirror("hashicorp", "time", testenv.Tool(t, "terraform-provider-time")))
	r := &report{t: t}
	r.WriteString("One apply, all waiting at once    wall time   provider CPU   provider peak memory\n")
	apply := func(what, config string, count int) (*testenv.Project, usage) {
		project := testenv.BareProject(t, config)
		if what != "gates" {
			project.Write("versions.tf", "")
		}
		project.Run("init")
		u := applyAtOnce(t, project, count)
		fmt.Fprintf(&r.Builder, "  %4d %-24s %8.1f s %12.1f s %19.0f MB\n", count, what, u.wall, u.cpu, u.peakMB)
		return project, u
	}
	sleeps := func(count int) string {
		return fmt.Sprintf("resource \"time_sleep\" \"many\" {\ncount = %d\ncreate_duration = \"4s\"\n}", count)
	}
	hundred, _ := gates(t, 100)
	thousand, _ := gates(t, 1000)
	gated, few := apply("gates", hundred, 100)
	_, many := apply("gates", thousand, 1000)
	slept, _ := apply("time_sleeps of 4 s", sleeps(100), 100)
	apply("time_sleeps of 4 s", sleeps(1000), 1000)

	plans := medianPlans(gated, slept)
	fmt.Fprintf(&r.Builder, "\nA plan with no change, median of 9: %.2f s for 100 gates, %.2f s for 100 time_sleeps\n\nTargets\n", plans[0], plans[1])
	r.target("wall time, 1000 gates against 100", many.wall/few.wall, 10)
	r.target("memory, 1000 gates against 100", many.peakMB/few.peakMB, 10)
	r.target("memory in MB at 1000 gates", many.peakMB, 300)
	r.target("plan time, against time_sleep's", plans[0]/plans[1], 1.5)
	publish(t, "internal/bench/results/scale.txt", r.String())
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
