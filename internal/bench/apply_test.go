//go:build bench && linux

package bench_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/apply"
	"terraform-provider-readiness/internal/cmd/faulty/cloud"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/testenv/faulty"
)

const (
	roleLag = "creating the function: InvalidParameterValueException: The role defined for the function cannot be assumed by Lambda."
	// In lagging, the function is refused for a while after its role is made.
	lagging = `
resource "faulty_thing" "role" { name = "role" }
resource "faulty_thing" "function" {
  name  = "function"
  value = faulty_thing.role.id
}
output "function" { value = faulty_thing.function.id }
`
	tunedTerragrunt = `errors {
  retry "lag" {
    retryable_errors   = [".*cannot be assumed.*"]
    max_attempts       = 100
    sleep_interval_sec = %d
  }
}`
)

func things(count int) string {
	return fmt.Sprintf("resource \"faulty_thing\" \"many\" {\n  count = %d\n  name  = \"many${count.index}\"\n}\n", count)
}

// cost is the seconds that a program took. Its CPU includes that of its children.
type cost struct{ wall, cpu float64 }

func runIn(t *testing.T, p *faulty.Project, program string, args ...string) cost {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = p.Dir, append(os.Environ(), p.Env...)
	began := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output[max(len(output)-3000, 0):])
	}
	return cost{time.Since(began).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}
}

// least is the run that the machine's other work disturbed least.
func least(costs []cost) cost {
	best := costs[0]
	for _, c := range costs {
		best = cost{min(best.wall, c.wall), min(best.cpu, c.cpu)}
	}
	return best
}

// overhead applies the same saved plan with and without the command, in turn.
func overhead(t *testing.T, readiness string, count, rounds int) (plain, wrapped cost) {
	p := faulty.NewProject(t, things(count))
	p.Run("plan", "-out=plan")
	once := func(program string, args ...string) cost {
		took := runIn(t, p, program, args...)
		testenv.Equal(t, len(p.Changes()), count)
		p.ForgetCalls()
		testenv.NoError(t, os.Remove(filepath.Join(p.Dir, "terraform.tfstate")))
		return took
	}
	var plains, wraps []cost
	for range rounds {
		plains = append(plains, once(p.CLI, "apply", "plan"))
		wraps = append(wraps, once(readiness, "apply", "--cli", p.CLI, "plan"))
	}
	return least(plains), least(wraps)
}

// lateness runs a program through a lag of the function, and gives the seconds from the lag's end to the program's.
func lateness(t *testing.T, p *faulty.Project, lag float64, program string, args ...string) (late, cpu float64) {
	p.Inject(cloud.Create, "function", cloud.Fault{Error: roleLag, Seconds: lag})
	cpu = runIn(t, p, program, args...).cpu
	fault, err := p.Cloud.Fault(cloud.Create, "function")
	testenv.NoError(t, err)
	testenv.Equal(t, strings.Join(p.Changes(), ", "), "create role, create function")
	return time.Since(fault.Until).Seconds(), cpu
}

// race runs the command and Terragrunt at the same time. Who wins a round is partly luck, so the lag's end moves through a second.
func race(t *testing.T, r *report, readiness string) (ours, theirs float64) {
	lags := []float64{11.6, 12, 12.4}
	proxy := testenv.Started(t, sim.NewServer(nil)) // It keeps Terragrunt on loopback.
	runners := []struct {
		name      string
		sleep     int
		late, cpu float64
		refused   int
	}{{name: "readiness apply"}, {name: "Terragrunt, every 5 s", sleep: 5}, {name: "Terragrunt, every 1 s", sleep: 1}}
	for _, lag := range lags {
		var round sync.WaitGroup
		for i := range runners {
			runner, p := &runners[i], faulty.NewProject(t, lagging)
			p.Env = append(p.Env, "TG_TF_PATH="+p.CLI, "HTTPS_PROXY="+proxy.URL)
			program, args := readiness, []string{"apply", "--cli", p.CLI, "--auto-approve"}
			if runner.sleep > 0 {
				p.Write("terragrunt.hcl", fmt.Sprintf(tunedTerragrunt, runner.sleep))
				program, args = testenv.Tool(t, "terragrunt"), []string{"apply", "-auto-approve"}
			}
			round.Go(func() {
				t.Run(runner.name, func(t *testing.T) {
					late, cpu := lateness(t, p, lag, program, args...)
					runner.late, runner.cpu, runner.refused = runner.late+late, runner.cpu+cpu, runner.refused+len(p.Failures())
				})
			})
		}
		round.Wait()
	}
	rows, rounds := []string{"\tlate\tCPU\trefused calls"}, float64(len(lags))
	for _, runner := range runners {
		rows = append(rows, fmt.Sprintf("%s\t%.1f s\t%.1f s\t%.0f", runner.name, runner.late/rounds, runner.cpu/rounds, float64(runner.refused)/rounds))
	}
	r.table(fmt.Sprintf("Side by side, the mean over lags of %v s", lags), rows...)
	return runners[0].late / rounds, runners[1].late / rounds
}

// resume has the function refused once. It gives the wall time from then to the end, the whole run's CPU, and the reads of other resources.
func resume(t *testing.T, readiness string, unrelated int) (took cost, reads int) {
	p := faulty.NewProject(t, things(unrelated))
	p.Run("apply")
	p.Write("lagging.tf", lagging)
	p.Run("plan", "-out=plan")
	p.ForgetCalls()
	p.Inject(cloud.Create, "function", cloud.Fault{Error: roleLag, Calls: 1})
	took = runIn(t, p, readiness, "apply", "--cli", p.CLI, "plan")
	refusal, err := os.Stat(p.Cloud.Path("failures"))
	testenv.NoError(t, err)
	took.wall = time.Since(refusal.ModTime()).Seconds()
	testenv.Equal(t, strings.Join(p.Changes(), ", "), "create role, create function")
	return took, strings.Count(strings.Join(p.Calls(), "\n"), "read many")
}

// attemptLog notes when the command prints that it is creating the function.
type attemptLog struct {
	began   time.Time
	seconds []float64
}

func (l *attemptLog) Write(text []byte) (int, error) {
	if bytes.Contains(text, []byte("faulty_thing.function: Creating...")) {
		l.seconds = append(l.seconds, time.Since(l.began).Seconds())
	}
	return len(text), nil
}

// attemptTimes runs real Terraform through a lag in virtual time, in which only the pauses take any.
func attemptTimes(t *testing.T, lag time.Duration) []float64 {
	p := faulty.NewProject(t, lagging)
	p.Inject(cloud.Create, "function", cloud.Fault{Error: roleLag})
	t.Setenv(cloud.Variable, string(p.Cloud))
	t.Chdir(p.Dir)
	var log attemptLog
	synctest.Test(t, func(t *testing.T) {
		log.began = time.Now()
		time.AfterFunc(lag, func() { p.Heal(cloud.Create, "function") })
		var said strings.Builder
		if err := apply.Run(t.Context(), apply.Request{CLI: p.CLI, AutoApprove: true, Timeout: 2 * lag,
			RetryOn: []*regexp.Regexp{regexp.MustCompile("cannot be assumed")}, Out: &log, Err: &said}); err != nil {
			t.Fatalf("%v\n%s", err, &said)
		}
	})
	testenv.Equal(t, len(log.seconds), len(p.Failures())+1)
	return log.seconds
}

// longLags gives the most of its allowance that any lag of 5 to 600 s takes. The worst lag ends just after an attempt.
func longLags(t *testing.T, r *report, oneRetry float64) (worst float64) {
	times := attemptTimes(t, 600*time.Second)
	work := oneRetry - times[1]
	rows, shown := []string{"lag\tattempts\tlate at worst\tallowed"}, []float64{5, 12, 30, 60, 120, 300, 600}
	for i, at := range times[:len(times)-1] {
		late := times[i+1] - at + work
		worst = max(worst, late/max(5, at/5))
		for ; len(shown) > 0 && shown[0] <= times[i+1]; shown = shown[1:] {
			rows = append(rows, fmt.Sprintf("%.0f s\t%d\t%.1f s\t%.0f s", shown[0], i+2, late, max(5, shown[0]/5)))
		}
	}
	r.table(fmt.Sprintf("Pauses in virtual time, plus the measured %.1f s of work in a retry", work), rows...)
	return worst
}

func TestApply(t *testing.T) {
	testenv.NoError(t, faulty.Build())
	r, readiness := &report{t: t}, buildCommand(t)

	rows := []string{"resources\tplain wall\tplain CPU\treadiness wall\treadiness CPU"}
	ratio := func(count, rounds int) float64 {
		plain, wrapped := overhead(t, readiness, count, rounds)
		rows = append(rows, fmt.Sprintf("%d\t%.2f s\t%.2f s\t%.2f s\t%.2f s", count, plain.wall, plain.cpu, wrapped.wall, wrapped.cpu))
		return wrapped.wall / plain.wall
	}
	few, many := ratio(10, 15), ratio(1000, 3)
	r.table("A saved plan in which nothing fails, the least of several runs", rows...)

	ours, theirs := race(t, r, readiness)

	alone, _ := resume(t, readiness, 0)
	crowded, reads := resume(t, readiness, 1000)
	r.table("One refusal", "unrelated resources\tfrom the refusal to the end\tCPU of the run",
		fmt.Sprintf("0\t%.1f s\t%.1f s", alone.wall, alone.cpu), fmt.Sprintf("1000\t%.1f s\t%.1f s", crowded.wall, crowded.cpu))
	worst := longLags(t, r, alone.wall)

	r.WriteString("Targets\n")
	r.target("time against a plain apply, 10 resources", few, 1.2)
	r.target("time against a plain apply, 1,000 resources", many, 1.1)
	r.target("seconds late, against Terragrunt every 5 s", ours, theirs)
	r.target("share of the allowed lateness, lags of 5 to 600 s", worst, 1)
	r.target("reads of 1,000 unrelated resources in a retry", float64(reads), 0)
	publish(t, "internal/bench/results/apply.txt", r.String())
}
