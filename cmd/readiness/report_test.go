package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/trace"
)

// readiness wait wrote this against loopback servers. Never edit it: version 1 must stay readable.
const releasedTrace = "testdata/trace-v1.jsonl"

func reportOn(t *testing.T, status int, stdin string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, said bytes.Buffer
	root := newRoot(testenv.Network())
	root.SetArgs(append([]string{"report"}, args...))
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&said)
	if got := execute(t.Context(), root); got != status {
		t.Fatalf("%q gave status %d, not %d:\n%s", args, got, status, &said)
	}
	return out.String(), said.String()
}

// tracedWait is a wait with one check. It starts as a good run of a trial.
type tracedWait struct {
	time     time.Time
	start    trace.Start
	attempts []trace.Attempts
	end      *trace.End
}

// traceOf has a wait for each change, an hour apart.
func traceOf(t *testing.T, changes ...func(*tracedWait)) string {
	var lines strings.Builder
	for i, change := range changes {
		w := tracedWait{
			time: time.Date(2026, 1, 1, i, 0, 0, 0, time.UTC),
			start: trace.Start{Gate: "readiness_endpoint_gate", Targets: []string{"a", "b"}, Operation: "create", MinWaitSeconds: 100,
				StableForSeconds: 10, Direct: map[string]bool{"http": true}},
			attempts: []trace.Attempts{{Check: "http", Verdict: "pending", ToSeconds: 9},
				{Check: "http", Verdict: "ready", FromSeconds: 10, ToSeconds: 100}},
			end: &trace.End{Outcome: trace.Opened, WaitedSeconds: 100, ReadyAfterSeconds: new(20.0)},
		}
		if change != nil {
			change(&w)
		}
		records := []trace.Record{{Start: &w.start}}
		for _, attempts := range w.attempts {
			records = append(records, trace.Record{Attempts: &attempts})
		}
		if w.end != nil {
			records = append(records, trace.Record{End: w.end})
		}
		for _, record := range records {
			record.Version, record.Wait, record.Time = trace.Version, fmt.Sprint("w", i), w.time
			testenv.NoError(t, json.NewEncoder(&lines).Encode(record))
		}
	}
	return lines.String()
}

func endingAs(outcome trace.Outcome, cause string) func(*tracedWait) {
	return func(w *tracedWait) { w.end = &trace.End{Outcome: outcome, WaitedSeconds: 100, Cause: cause} }
}

func missingAt(seconds float64) func(*tracedWait) {
	return func(w *tracedWait) {
		w.attempts[1].ToSeconds = seconds - 1
		w.attempts = append(w.attempts, trace.Attempts{Check: "http", Verdict: "pending", FromSeconds: seconds, ToSeconds: seconds})
	}
}

func stoppedPassingSince(seconds *float64) func(*tracedWait) {
	return func(w *tracedWait) {
		w.start.TrialForSeconds, w.end = 100, &trace.End{Outcome: trace.TimedOut, WaitedSeconds: 100, PassingSinceSeconds: seconds}
	}
}

func TestReportOpensWithARowForEachName(t *testing.T) {
	for want, change := range map[string]func(int, *tracedWait){
		"5 | 20s | 1m40s | 1m20s | can end":           func(int, *tracedWait) {},
		"1 | 20s | 1m40s | 1m20s | needs 4 more runs": func(_ int, w *tracedWait) { w.start.Process = "one apply" },
		"3 | 20s | 1m40s | 1m20s | needs 2 more runs": func(i int, w *tracedWait) { w.time = w.time.Add(-time.Duration(i%2) * time.Hour) },
		"5 | 20s | 1m40s | - | indirect check":        func(_ int, w *tracedWait) { w.start.Direct["grant[0]"] = false },
		"5 | 20s | 1m40s | - | may be blind":          func(_ int, w *tracedWait) { w.attempts[0].Verdict = trace.Throttled },
		"5 | 20s | 1m40s | - | old trace":             func(_ int, w *tracedWait) { w.start.Direct = nil },
		"5 | - | 1m40s | - | window too long":         func(_ int, w *tracedWait) { stoppedPassingSince(new(1.0))(w) },
	} {
		var changes []func(*tracedWait)
		for i := range 5 {
			changes = append(changes, func(w *tracedWait) {
				w.start.Name, w.start.Targets = "time_sleep.a", []string{fmt.Sprint("host", i)}
				change(i, w)
			})
		}
		markdown, _ := reportOn(t, 0, traceOf(t, changes...), "--format", "markdown", "-")
		testenv.InOrder(t, markdown, "| Name | Runs | Ready after | Sleep | Saved per apply | Verdict |", "| ` time_sleep.a ` | "+want, "###")
		testenv.Equal(t, strings.Count(markdown, "###"), 1)
	}
}

func TestReportReadsAReleasedTrace(t *testing.T) {
	text, stderr := reportOn(t, 0, "", releasedTrace)
	testenv.Equal(t, stderr, "")
	testenv.InOrder(t, text, "/down", "1 timed out: http[0]: HTTP 503 Starting", "raise the timeout",
		"/flapping", "|========------------------!!!!!!!-----------------|", "opened early",
		"/right", "5: 5 opened", "least 597ms, median 708ms, most 1.2s",
		"|.......========-----------------------------------|", "does not say whether the checks are direct", "! miss after ready")
	document, _ := reportOn(t, 0, "", "--format", "json", releasedTrace)
	testenv.Contains(t, document, `"bad_lines": 0`, `"gate": "readiness_endpoint_gate", "name": "", "targets": [`,
		`"on_destroy": false, "runs": 5, "applies": 5, "outcomes": { "opened": 5 }, "ready_after_seconds": { "least": 0.597, "median": 0.708, "most":`,
		`"failures": [ { "outcome": "timed_out", "cause": "http[0]: HTTP 503 Starting, expected 2xx", "runs": 1 } ]`,
		`"misses_after_ready": 1, "min_wait_cost_seconds": 1.`, `"trial": { "can_end": false, "runs": 0, "sentence":`)
}

func TestReportMergesNewTargetsButNotOtherChecks(t *testing.T) {
	var changes []func(*tracedWait)
	for i := range 6 {
		changes = append(changes, func(w *tracedWait) {
			w.start.Targets, w.start.Checks = []string{fmt.Sprint("host", i)}, []string{fmt.Sprint("check", i/5)}
		})
	}
	apart, _ := reportOn(t, 0, traceOf(t, changes...), "-")
	testenv.Lacks(t, apart, "The trial can end")
	merged, _ := reportOn(t, 0, traceOf(t, changes...), "--merge-targets", "-")
	testenv.InOrder(t, merged, "host0, host1, host2, host3 and 1 more", "check0", "The trial can end", "host5", "Keep the trial")
}

func TestReportReadsWhatWaitWrites(t *testing.T) {
	server, path := testenv.Started(t, sim.NewServer(nil)), testenv.File(t, "trace.jsonl", "")
	server.Script("", sim.Always(sim.Text(200, "up")))
	waitFor(t, 0, "endpoint", server.URL, "--stable-for=0s", "--trace-file", path)
	text, _ := reportOn(t, 0, "", path)
	testenv.Contains(t, text, server.URL, "1: 1 opened", "There is no trial")
}

func TestReportSaysThatAMoveIsNoRunOfATrial(t *testing.T) {
	moved := func(w *tracedWait) { w.start.Operation, w.start.MinWaitSeconds = "update", 0 }
	text, _ := reportOn(t, 0, traceOf(t, moved), "-")
	testenv.Contains(t, text, "No trial has run yet", "a move")
}

func TestReportEndsATrialOnlyOnEvidence(t *testing.T) {
	const canEnd, oneMore = "The trial can end", "run it 1 more time"
	for name, c := range map[string]struct {
		change              func(*tracedWait)
		afterFour, withFive string
	}{
		"good":                   {func(*tracedWait) {}, canEnd, canEnd},
		"other order":            {func(w *tracedWait) { w.start.Targets = []string{"b", "a"} }, canEnd, canEnd},
		"skipped":                {endingAs(trace.Skipped, ""), oneMore, canEnd},
		"canceled":               {func(w *tracedWait) { w.end.Outcome = trace.Canceled }, oneMore, canEnd},
		"killed":                 {func(w *tracedWait) { w.end = nil }, oneMore, canEnd},
		"update":                 {func(w *tracedWait) { w.start.Operation, w.start.MinWaitSeconds = "update", 0 }, oneMore, canEnd},
		"destroy":                {func(w *tracedWait) { w.start.Operation = "delete" }, "(on destroy)", canEnd},
		"other gate":             {func(w *tracedWait) { w.start.Gate = "readiness_access_gate" }, oneMore, canEnd},
		"overlapping":            {func(w *tracedWait) { w.time = w.time.Add(time.Hour - time.Second) }, oneMore, canEnd},
		"slow":                   {func(w *tracedWait) { *w.end.ReadyAfterSeconds = 100 }, "own window", canEnd},
		"barely held":            {func(w *tracedWait) { *w.end.ReadyAfterSeconds = 95 }, "little to save", canEnd},
		"not watched":            {func(w *tracedWait) { w.attempts[1].ToSeconds = 20 }, "little to save", canEnd},
		"missed":                 {func(w *tracedWait) { w.end.MissesAfterReady = 1 }, "opened early", "opened early"},
		"missed, ended":          {func(w *tracedWait) { w.end.MissesAfterReady, w.end.Outcome = 1, trace.Canceled }, "early", "early"},
		"rescued":                {endingAs(trace.Opened, ""), "or its grace", "or its grace"},
		"killed after a miss":    {func(w *tracedWait) { missingAt(47)(w); w.end = nil }, `stable_for = "40s"`, "opened early"},
		"killed in the window":   {func(w *tracedWait) { missingAt(15)(w); w.end = nil }, oneMore, canEnd},
		"window to cover a miss": {func(w *tracedWait) { missingAt(75)(w); w.end.MissesAfterReady = 1 }, `stable_for = "1m10s"`, "early"},
		"other checks":           {func(w *tracedWait) { w.start.Direct = map[string]bool{"tcp": true} }, oneMore, canEnd},
		"earlier release":        {func(w *tracedWait) { w.start.Direct = nil }, oneMore, canEnd},
		"still in window":        {stoppedPassingSince(new(95.0)), "own window made it slower", canEnd},
		"outlasted":              {stoppedPassingSince(nil), "not passing when the sleep ended", "not ready in time"},
		"failed":                 {endingAs(trace.Failed, "HTTP 400"), "looks wrong", "1 failed: HTTP 400"},
		"timed out":              {endingAs(trace.TimedOut, ""), "raise the timeout", "raise the timeout"},
		"not started":            {endingAs(trace.NotStarted, "no token"), "could not start", "1 not started: no token"},
	} {
		t.Run(name, func(t *testing.T) {
			for good, want := range map[int]string{4: c.afterFour, 5: c.withFive} {
				changes := make([]func(*tracedWait), good+1)
				changes[0] = c.change
				text, _ := reportOn(t, 0, traceOf(t, changes...), "-")
				testenv.Contains(t, text, want)
				testenv.Equal(t, strings.Contains(text, canEnd), want == canEnd)
			}
		})
	}
}

func TestReportReadsTracesAsPeopleSaveThem(t *testing.T) {
	content, err := os.ReadFile(releasedTrace)
	testenv.NoError(t, err)
	plain := string(content)
	lines := strings.SplitAfter(plain, "\n")
	want, _ := reportOn(t, 0, plain, "-")
	crlf := strings.ReplaceAll(plain, "\n", "\r\n\r\n")
	for name, saved := range map[string]string{
		"CRLF":          crlf,
		"UTF-16":        "\xff\xfe" + strings.Join(strings.Split(crlf, ""), "\x00") + "\x00",
		"joined copies": "\ufeff" + plain + "\ufeff" + plain,
		"partial copy":  lines[0] + lines[1] + plain,
		"interleaved":   lines[0] + lines[4] + strings.Join(lines[1:4], "") + strings.Join(lines[5:], ""),
		"no last break": strings.TrimSpace(plain),
		"added field":   strings.ReplaceAll(plain, `"version":1`, `"version":1,"added":[]`),
	} {
		if got, stderr := reportOn(t, 0, saved, "-"); got != want || stderr != "" {
			t.Errorf("%s:\n%s%s", name, stderr, got)
		}
	}
	twice, _ := reportOn(t, 0, plain, releasedTrace, "-", releasedTrace)
	testenv.Equal(t, twice, want)
}

func TestReportNamesBadLines(t *testing.T) {
	good := traceOf(t, nil, nil, nil, nil, nil)
	const head = `{"version":1,"wait":"w0","time":"2026-01-01T00:00:00Z"`
	for _, ending := range []string{"", "\r\n\r\n"} {
		text, stderr := reportOn(t, 0, good+head+ending, "-")
		testenv.Contains(t, text, "The trial can end")
		testenv.Contains(t, stderr, "standard input:21: skipped", "cut off")
	}
	for line, want := range map[string]string{
		head + "\n" + good:                    "stops partway",
		"Error: oops":                         "not a trace record",
		`{"a":1}`:                             "lacks version",
		`{"time":3,"version":2}`:              "format version 2",
		head + `}`:                            "exactly one",
		head + `,"end":{"outcome":"other"}}`:  "unknown",
		head + `,"end":{"outcome":"failed"}}`: "another way",
		head + `,"end":{"outcome":"opened","waited_seconds":-1}}`:            "out of range",
		strings.Replace(head, "w0", "x", 1) + `,"end":{"outcome":"failed"}}`: "start of its wait is missing",
	} {
		text, stderr := reportOn(t, 2, "", testenv.File(t, "bad.jsonl", good+line))
		testenv.Contains(t, stderr, "bad.jsonl:21:", want)
		testenv.Contains(t, text, "5: 5 opened", "could not be read")
		testenv.Lacks(t, text, "can end")
	}
	_, stderr := reportOn(t, 2, strings.Repeat("x\n", 1000), "-")
	testenv.Equal(t, strings.Count(stderr, "\n"), 11)
	testenv.Contains(t, stderr, "could not be read: 1000")
}

func TestReportRefusesBadInput(t *testing.T) {
	for want, c := range map[string][]string{
		"at least one trace":          {""},
		"missing.jsonl":               {"", "missing.jsonl"},
		"text, markdown, json":        {"", "--format", "html", "-"},
		"line 2 is longer than 4 MiB": {"\n" + strings.Repeat("x", trace.MaxLineBytes+1), "-"},
		"UTF-16":                      {"{\x00}\x00", "-"},
	} {
		stdout, stderr := reportOn(t, 2, c[0], c[1:]...)
		testenv.Equal(t, stdout, "")
		testenv.Contains(t, stderr, want)
	}
	stdout, stderr := reportOn(t, 0, "\n", "-")
	testenv.Contains(t, stdout+stderr, "No waits were found", "standard input is empty")
}

func TestReportKeepsATracesTextAsText(t *testing.T) {
	const odd = "::error::a\n::error::b\r\x1b[2J\u009b\u202e ##vso[task.complete] ###[error] `<b>|\n```\n[x](y)"
	input := traceOf(t, func(w *tracedWait) {
		w.start.Gate, w.start.Name, w.start.Targets = odd, odd, []string{odd}
		endingAs(trace.Failed, odd)(w)
	})
	acted := regexp.MustCompile(`(?m)^\s*::|##(vso)?\[|[\r\x1b\x{9b}\x{202e}]`)
	for format := range reportFormats {
		stdout, _ := reportOn(t, 0, input, "--format", format, "-")
		testenv.Contains(t, stdout, "task.complete")
		testenv.Equal(t, acted.FindString(stdout), "")
		if format == "markdown" {
			prose := regexp.MustCompile("(?ms)^```text$.*?^```$|^### `[^`\n]*`$|^\\| `[^`|\n]*` +\\|").ReplaceAllString(stdout, "")
			testenv.Lacks(t, prose, "<b>", "[x]", "`")
		}
	}
	_, stderr := reportOn(t, 2, "", odd)
	testenv.Equal(t, acted.FindString(stderr), "")
}

func TestReportStaysShort(t *testing.T) {
	changes := make([]func(*tracedWait), 2000)
	changes[0] = func(w *tracedWait) { // Its last miss is much shorter than a character.
		for i := range 500 {
			at := 10 + float64(i)/100
			w.attempts = append(w.attempts, trace.Attempts{Check: "b", Verdict: []string{"pending", "ready"}[i%2], FromSeconds: at})
		}
		w.attempts = append(w.attempts, trace.Attempts{Check: "b", Verdict: "pending", FromSeconds: 60},
			trace.Attempts{Check: "b", Verdict: "ready", FromSeconds: 60.1})
		w.end.MissesAfterReady = 1
	}
	text, _ := reportOn(t, 0, traceOf(t, changes...), "-")
	testenv.Equal(t, strings.Count(text, "| ready after"), 20)
	testenv.Contains(t, text, "2026-01-01 00:00:00 |.......===--------------------!-------------------|", "Not drawn: 1980")

	for i := range changes {
		changes[i] = func(w *tracedWait) { w.start.Targets = []string{fmt.Sprint(i, strings.Repeat("x", 300))} }
	}
	markdown, _ := reportOn(t, 0, traceOf(t, changes...), "--format", "markdown", "-")
	testenv.AtLeast(t, 1<<20, len(markdown))
	testenv.Contains(t, markdown[len(markdown)-500:], "Left out for lack of room")
}
