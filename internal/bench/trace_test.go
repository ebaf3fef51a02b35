//go:build bench && linux

package bench_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/trace"
)

const tracedTargets = 50

// writeTrace interleaves the waits on all targets. Their verdicts alternate, which costs the report the most.
func writeTrace(t *testing.T, path string, lines, linesEach int) {
	file, err := os.Create(path)
	testenv.NoError(t, err)
	buffer := bufio.NewWriter(file)
	encoder := json.NewEncoder(buffer)
	for line := range lines {
		target, step, round := line%tracedTargets, line/tracedTargets%linesEach, line/tracedTargets/linesEach
		host, at := fmt.Sprintf("service%d.example.com", target), float64(step)
		record := trace.Record{Version: trace.Version, Wait: fmt.Sprintf("%06d%06d", round, target),
			Time: time.Date(2026, 1, 1+round, 0, 0, step, 0, time.UTC)}
		switch step {
		case 0:
			record.Start = &trace.Start{Program: "readiness/dev", Gate: "readiness_endpoint_gate", Targets: []string{host},
				Operation: "create", MinWaitSeconds: float64(linesEach), OnFailure: "warn"}
		case linesEach - 1:
			record.End = &trace.End{Outcome: trace.Opened, WaitedSeconds: at, ReadyAfterSeconds: &at}
		default:
			record.Attempts = &trace.Attempts{Check: "http[0]", Count: 1, FromSeconds: at, ToSeconds: at,
				Verdict: []string{"ready", "pending"}[step%2], Requests: []trace.Request{{Method: "GET", Host: host,
					Status: 200, RequestID: "0f8fad5b-d9cb-469f-a165-70867728950e", Shape: "{status: string, version: string}"}}}
		}
		testenv.NoError(t, encoder.Encode(record))
	}
	testenv.NoError(t, buffer.Flush())
	testenv.NoError(t, file.Close())
}

// reportUsage samples the peak, since a child's rusage starts from the size of its parent.
func reportUsage(t *testing.T, binary, path string) (output string, cpu, peakMB float64) {
	var printed strings.Builder
	cmd, ended := exec.Command(binary, "report", path), make(chan error)
	cmd.Stdout, cmd.Stderr = &printed, &printed
	testenv.NoError(t, cmd.Start())
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if err != nil || peakMB == 0 {
				t.Fatalf("%v, with a peak of %v MB\n%.2000s", err, peakMB, &printed)
			}
			return printed.String(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), peakMB
		case <-time.After(5 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)) // It can end while it is read.
			if peak := peakMemory.FindSubmatch(status); peak != nil {
				kB, _ := strconv.ParseFloat(string(peak[1]), 64)
				peakMB = kB * 1024 / 1e6
			}
		}
	}
}

func TestTraceReport(t *testing.T) {
	binary, path := buildCommand(t), filepath.Join(t.TempDir(), "trace.jsonl")
	rows := []string{"lines\twaits\tfile\tCPU time\tpeak memory"}
	measure := func(lines, waits int) (cpu, peakMB float64) {
		writeTrace(t, path, lines, lines/waits)
		info, err := os.Stat(path)
		testenv.NoError(t, err)
		output, cpu, peakMB := reportUsage(t, binary, path)
		testenv.Equal(t, strings.Count(output, fmt.Sprintf(" %[1]d: %[1]d opened\n", waits/tracedTargets)), tracedTargets)
		rows = append(rows, fmt.Sprintf("%d\t%d\t%d MB\t%.1f s\t%.0f MB", lines, waits, info.Size()/1e6, cpu, peakMB))
		return cpu, peakMB
	}
	smallCPU, smallMB := measure(100_000, 1000)
	largeCPU, largeMB := measure(1_000_000, 1000)
	measure(1_000_000, 100_000)
	r := &report{t: t}
	r.table(fmt.Sprintf("readiness report, on %d targets", tracedTargets), rows...)
	r.WriteString("Targets\n")
	r.target("CPU time for ten times the lines", largeCPU/smallCPU, 15)
	r.target("memory for ten times the lines of each wait", largeMB/smallMB, 1.5)
	publish(t, "internal/bench/results/trace.txt", r.String())
}
