//go:build bench && linux

package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"terraform-provider-readiness/internal/testenv"
)

// usage is what one apply took. Times are in seconds.
type usage struct {
	began time.Time
	wall  float64
	// The CPU of the CLI, of all the provider's processes, and of this process, which is the simulator.
	cliCPU, providerCPU, simulatorCPU float64
	// peakMB is the most resident memory that a process of the provider had.
	peakMB float64
}

var peakMemory = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// sample notes the figures of the CLI and of its children, which are the provider's processes.
func (u *usage) sample(cli int) {
	number := func(text string) float64 { value, _ := strconv.ParseFloat(text, 64); return value }
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", cli)) // Any of these can end while it is read.
	if fields := strings.Fields(string(stat)); len(fields) >= 15 {
		u.cliCPU = max(u.cliCPU, (number(fields[13])+number(fields[14]))/100)
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", cli))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			status, _ := os.ReadFile("/proc/" + child + "/status")
			if peak := peakMemory.FindSubmatch(status); peak != nil && strings.HasPrefix(string(status), "Name:\tterraform-prov") {
				u.peakMB = max(u.peakMB, number(string(peak[1]))*1024/1e6)
			}
		}
	}
}

func ownCPU(t *testing.T) float64 {
	var used syscall.Rusage
	testenv.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()).Seconds()
}

// watchApply lets all the resources wait together, and calls tick, which may be nil, until the apply ends.
func watchApply(t *testing.T, project *testenv.Project, count int, tick func(*exec.Cmd)) (u usage, output string, err error) {
	cmd, buffer := project.Command("apply", fmt.Sprint("-parallelism=", count))
	began, cpuBefore, ended := time.Now(), ownCPU(t), make(chan error)
	testenv.NoError(t, cmd.Start())
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			u.began, u.wall, u.simulatorCPU = began, time.Since(began).Seconds(), ownCPU(t)-cpuBefore
			// It includes the children's.
			u.providerCPU = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds() - u.cliCPU
			if u.peakMB == 0 {
				t.Fatalf("no provider was seen: %v\n%.3000s", err, buffer)
			}
			return u, buffer.String(), err
		case <-time.After(50 * time.Millisecond):
			if u.sample(cmd.Process.Pid); tick != nil {
				tick(cmd)
			}
		}
	}
}

// applyAtOnce fails the benchmark unless every resource is made.
func applyAtOnce(t *testing.T, project *testenv.Project, count int) usage {
	u, output, err := watchApply(t, project, count, nil)
	if err != nil || !strings.Contains(output, fmt.Sprintf("Resources: %d added", count)) {
		t.Fatalf("%v, with %+v\n%s", err, u, output[max(len(output)-3000, 0):])
	}
	return u
}

func (u usage) row(count int, what string) string {
	return fmt.Sprintf("  %4d %-36s %6.1f s %8.1f s %8.1f s %8.1f s %8.0f MB\n", count, what, u.wall, u.cliCPU,
		u.providerCPU, u.simulatorCPU, u.peakMB)
}

func usageHeading(title string) string {
	return fmt.Sprintf("%-43s %8s %10s %10s %10s %11s\n%-43s %8s %10s %10s %10s %11s\n",
		title, "wall", "Terraform", "provider", "simulator", "provider", "", "time", "CPU", "CPU", "CPU", "peak memory")
}
