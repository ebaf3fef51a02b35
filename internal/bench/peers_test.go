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
	"slices"
	"testing"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/command"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/testenv"
)

// tuned is the StateChangeConf that needs so many passes in a row, and has the lag on clean services.
// It sees one half a cycle late on average, and then repeats the pass. Its pause comes after each reply.
func tuned(lag float64, latency time.Duration, inARow int) waiter {
	cycle := time.Duration((lag - latency.Seconds()) / (float64(inARow) - 0.5) * float64(time.Second))
	return stateChangeConf((cycle - latency).Round(time.Millisecond), inARow)
}

// inARowFor is the most passes that fit in the lag, at one request each 250 ms or as fast as replies come.
func inARowFor(lag float64, latency time.Duration) int {
	return max(int((lag-latency.Seconds())/max(0.25, latency.Seconds()+0.01)+0.5), 1)
}

// againstPeers compares a gate's default with peers that are tuned to its lag on clean services, and holds it to its targets.
// It returns the profiles of the gate, of a peer that polls slowly, and of the one that polls fastest.
func (r *report) againstPeers(targets *report, definition *gate.Definition, latency time.Duration, mostLag float64) []profile {
	gate := byDefault(definition)
	lag := measure(r.t, clean, services, latency, gate).lag
	profiles := r.compare(definition.Name+" against peers with the same clean lag", latency,
		gate, tuned(lag, latency, min(4, inARowFor(lag, latency))), tuned(lag, latency, inARowFor(lag, latency)))
	ours, best := profiles[0], profiles[2]
	if math.Abs(best.clean.lag-lag) > 0.6 {
		r.t.Errorf("%s lags %.2f s, so it is not tuned to %.2f s", best.name, best.clean.lag, lag)
	}
	target := func(what string, got, most float64) {
		targets.target(fmt.Sprintf("%s, %s: %s", definition.Name, latency, what), got, most)
	}
	target("% open on 1 in 10", ours.oneInTen, min(8, best.oneInTen/5))
	target("% early on backends", ours.backends.early, 0.29)
	if definition.Paired {
		target("% early on single calls", ours.singleCalls, 0.1)
	}
	if latency <= usualReply {
		target("clean requests", ours.clean.requests, best.clean.requests)
		target("clean lag", ours.clean.lag, mostLag)
		target("lag on backends", ours.backends.lag, 22)
		target("healthy services open", max(ours.up.worstLag, ours.limiter.worstLag, ours.firewall.worstLag), 120)
	}
	return profiles
}

func (r *report) withoutWindow() {
	ours := byDefault(operation.Definition)
	rows := []string{"\tlag\tp99 lag\trequests"}
	for _, w := range []waiter{ours, tuned(measure(r.t, clean, services, usualReply, ours).lag, usualReply, 1),
		stateChangeConf(0, 1), loop(1), azcorePoller} {
		s := measure(r.t, clean, services, usualReply, w)
		rows = append(rows, fmt.Sprintf("%s\t%.2f s\t%.1f s\t%.1f", w.name, s.lag, s.p99Lag, s.requests))
	}
	r.table("Polling alone, with no window, on clean services, with replies of "+usualReply.String(), rows...)
}

// sweep measures one kind of peer at each setting, for the chart.
func sweep(t *testing.T, name string, peer func(int) waiter, settings ...int) series {
	curve := series{name: name}
	for _, setting := range settings {
		w := peer(setting)
		curve.points = append(curve.points, profile{clean: measure(t, clean, services, usualReply, w),
			backends: measure(t, backends, services, usualReply, w)})
	}
	return curve
}

func TestAgainstPeers(t *testing.T) {
	log.SetOutput(io.Discard) // StateChangeConf logs every poll.
	defer log.SetOutput(os.Stderr)
	r, targets := &report{t: t}, &report{t: t}

	var workspaces, endpoints []profile
	for _, latency := range replyTimes {
		w, e := r.againstPeers(targets, workspace.Definition, latency, 12.2), r.againstPeers(targets, endpoint.Definition, latency, 5.2)
		if latency == usualReply {
			workspaces, endpoints = w, e
		}
	}
	r.compare("Checks that keep the slower pace", usualReply, byDefault(drain.Definition), byDefault(command.Definition))
	others := r.compare("Sleeps, and a longer window", usualReply, withWindow(workspace.Definition, time.Minute), sleep(30), sleep(300))
	r.withoutWindow()
	publish(t, "internal/bench/results/peers.txt", r.String()+"Targets\n"+targets.String())
	publishMainTable(t, slices.Concat(workspaces, endpoints[:1], others)...)

	publish(t, "internal/bench/results/peers.svg", chart([]profile{workspaces[0], endpoints[0]},
		sweep(t, "sleep", sleep, 10, 30, 80, 160, 240),
		sweep(t, "StateChangeConf every 3s", func(inARow int) waiter { return stateChangeConf(3*time.Second, inARow) }, 2, 4, 8, 16, 25, 40),
		sweep(t, "1s loop", loop, 4, 8, 12, 20, 30, 45, 60),
		sweep(t, "StateChangeConf, polling ever faster",
			func(inARow int) waiter { return tuned(workspaces[0].clean.lag, usualReply, inARow) }, 2, 4, 12, 24, 47)))
}

var mainTable = regexp.MustCompile(`(?m)^\| Way to wait .*\n(\|.*\n)*`)

func publishMainTable(t *testing.T, profiles ...profile) {
	table := "| Way to wait | Already up: lag | Clean: lag, requests | Backends: early, lag | Pinned: early | Outages: early | " +
		"One in ten: opens | Single calls first: early | Limiter, firewall: opens within |\n|---|---|---|---|---|---|---|---|---|\n"
	for _, p := range profiles {
		table += fmt.Sprintf("| %s | %.0f s | %.0f s, %.0f%s | %.1f%%, %.0f s | %.0f%% | %.0f%% | %.1f%% | %.0f%% | %s, %s |\n", p.name, p.up.lag,
			p.clean.lag, p.clean.requests, earlyNote(p.clean), p.backends.early, p.backends.lag, p.pinned.early, p.outages.early, p.oneInTen,
			p.singleCalls, opensAfter(p.limiter), opensAfter(p.firewall))
	}
	page, err := os.ReadFile(filepath.Join(testenv.Repository(), "BENCHMARK.md"))
	testenv.NoError(t, err)
	publish(t, "BENCHMARK.md", mainTable.ReplaceAllLiteralString(string(page), table))
}

// earlyNote is for a sleep, the only way to wait that can be early on a clean service.
func earlyNote(s score) string {
	if s.early == 0 {
		return ""
	}
	return fmt.Sprintf("; **%.0f%% early**", s.early)
}
