//go:build bench

package bench_test

import (
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"sort"
	"testing"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/access"
	"terraform-provider-readiness/internal/gate/account"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/testenv"
)

// intervalFor gives a poller the lag on clean services. It sees one half an interval late on average, and then repeats the pass.
func intervalFor(lag float64, inARow int) time.Duration {
	return time.Duration(lag / (float64(inARow) - 0.5) * float64(time.Second)).Round(10 * time.Millisecond)
}

// tunedPeers have the lag on clean services. That leaves StateChangeConf one choice: more passes in a row, for more requests.
func tunedPeers(t *testing.T, lag float64, inARow ...int) (peers []waiter) {
	for _, passes := range inARow {
		peers = append(peers, stateChangeConf(intervalFor(lag, passes), passes))
	}
	seconds := sort.Search(600, func(seconds int) bool { return measure(t, clean, sleep(seconds)).lag >= lag })
	return append(peers, loop(int(math.Round(lag+0.5))), sleep(seconds))
}

// againstPeers compares a gate's default with peers that are tuned to its lag on clean services.
// It returns the profiles of the default, and of StateChangeConf at each count.
func (r *report) againstPeers(definition *gate.Definition, inARow ...int) (profile, []profile) {
	ours := byDefault(definition)
	lag := measure(r.t, clean, ours).lag
	profiles := r.compare(definition.Name+" against peers with the same lag on clean services",
		append([]waiter{ours, fixedWindow(definition, definition.StableFor)}, tunedPeers(r.t, lag, inARow...)...)...)
	for _, peer := range profiles {
		if math.Abs(peer.clean.lag-lag) > 0.6 {
			r.t.Errorf("%s lags %.2f s, so it is not tuned to %.2f s", peer.name, peer.clean.lag, lag)
		}
	}
	return profiles[0], profiles[2 : 2+len(inARow)]
}

func (r *report) withoutWindow() {
	ours := byDefault(operation.Definition)
	rows := []string{"\tlag\tp99 lag\trequests"}
	tuned := stateChangeConf(intervalFor(measure(r.t, clean, ours).lag, 1).Truncate(100*time.Millisecond), 1)
	for _, w := range []waiter{ours, tuned, stateChangeConf(0, 1), loop(1), azcorePoller} {
		s := measure(r.t, clean, w)
		rows = append(rows, fmt.Sprintf("%s\t%.2f s\t%.1f s\t%.1f", w.name, s.lag, s.p99Lag, s.requests))
	}
	r.table("Polling alone, with no window, on clean services", rows...)
}

// sweep measures one kind of peer at each setting, for the chart.
func sweep(t *testing.T, name string, peer func(int) waiter, settings ...int) series {
	curve := series{name: name}
	for _, setting := range settings {
		w := peer(setting)
		curve.points = append(curve.points, profile{clean: measure(t, clean, w), backends: measure(t, backends, w)})
	}
	return curve
}

func TestAgainstPeers(t *testing.T) {
	log.SetOutput(io.Discard) // StateChangeConf logs every poll.
	defer log.SetOutput(os.Stderr)
	r := &report{t: t}

	workspaceGate, tuned := r.againstPeers(workspace.Definition, 2, 4, 12, 24, 47)
	endpointGate, _ := r.againstPeers(endpoint.Definition, 2, 5, 19)
	others := r.compare("The other gates that have a default window", byDefault(access.Definition),
		byDefault(drain.Definition), byDefault(account.Definition))
	longer := r.compare("Longer waits", fixedWindow(workspace.Definition, 6*workspace.Definition.StableFor), sleep(120), sleep(300),
		sleep(600))
	r.withoutWindow()

	// The limits for outages are two points above those of a window that takes no samples and grows to six times its length.
	r.WriteString("Targets\n")
	r.targets(workspaceGate, profile{clean: score{lag: 12.2, requests: 100}, backends: score{early: 0.1, lag: 22},
		outages: score{early: 55}, oneInFour: 0.5, oneInTen: 8})
	r.target(workspaceGate.name+": % early on single calls", workspaceGate.singleCalls, 0.1)
	r.targets(endpointGate, profile{clean: score{lag: 5, requests: 90}, backends: score{early: 0.3, lag: 11},
		outages: score{early: 80.1}, oneInFour: 1, oneInTen: 12})
	for _, other := range others {
		r.target(other.name+": % early on backends", other.backends.early, 0.3)
	}
	publish(t, "internal/bench/results/peers.txt", r.String())

	publishMainTable(t, workspaceGate, tuned[1], tuned[4], endpointGate, longer[0], longer[2])

	interval := intervalFor(workspaceGate.clean.lag, 4) // It makes about as many requests as the gate.
	publish(t, "internal/bench/results/peers.svg", chart([]profile{workspaceGate, endpointGate},
		sweep(t, "sleep", sleep, 10, 20, 40, 80, 160, 240),
		sweep(t, fmt.Sprint("StateChangeConf every ", interval),
			func(inARow int) waiter { return stateChangeConf(interval, inARow) }, 2, 4, 8, 16, 25, 40),
		sweep(t, "1s loop", loop, 4, 8, 12, 20, 30, 45, 60),
		series{"StateChangeConf, polling ever faster", tuned}))
}

var mainTable = regexp.MustCompile(`(?m)^\| Way to wait .*\n(\|.*\n)*`)

func publishMainTable(t *testing.T, profiles ...profile) {
	table := "| Way to wait | Clean: lag, requests | Backends: early, lag | Outages: early | One in four: opens | " +
		"One in ten: opens | Single calls first: early |\n|---|---|---|---|---|---|---|\n"
	for _, p := range profiles {
		table += fmt.Sprintf("| %s | %.1f s, %.0f | %.2f%%, %.0f s | %.0f%% | %.1f%% | %.1f%% | %.0f%% |\n", p.name, p.clean.lag,
			p.clean.requests, p.backends.early, p.backends.lag, p.outages.early, p.oneInFour, p.oneInTen, p.singleCalls)
	}
	page, err := os.ReadFile(filepath.Join(testenv.Repository(), "BENCHMARK.md"))
	testenv.NoError(t, err)
	publish(t, "BENCHMARK.md", mainTable.ReplaceAllLiteralString(string(page), table))
}

func (r *report) targets(p, most profile) {
	r.target(p.name+": clean lag in seconds", p.clean.lag, most.clean.lag)
	r.target(p.name+": clean requests", p.clean.requests, most.clean.requests)
	r.target(p.name+": % early on backends", p.backends.early, most.backends.early)
	r.target(p.name+": lag on backends", p.backends.lag, most.backends.lag)
	r.target(p.name+": % early on outages", p.outages.early, most.outages.early)
	r.target(p.name+": % open on 1 in 4", p.oneInFour, most.oneInFour)
	r.target(p.name+": % open on 1 in 10", p.oneInTen, most.oneInTen)
}
