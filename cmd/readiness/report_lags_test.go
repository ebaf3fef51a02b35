package main

import (
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/trace"
)

func TestReportSumsUpLags(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.jsonl")
	for _, lag := range []trace.Lag{
		{Resource: `module.m["private"].a_b.c["x\"].private"]`, Cause: "entra", Seconds: 10, Attempts: 2, Cleared: true},
		{Resource: `module.m[0].a_b.c["private`, Cause: "entra", Seconds: 30, Attempts: 4, Cleared: true},
		{Resource: "module.m.a_b.c", Cause: "busy", Seconds: 50, Attempts: 3, Cleared: true},
		{Resource: "a_b.d|\x1b", Cause: "busy", Seconds: 5, Attempts: 1},
	} {
		testenv.NoError(t, trace.WriteLag(path, "readiness test", lag))
		testenv.NoError(t, trace.WriteLag("", "readiness test", lag))
	}
	written, err := os.ReadFile(path)
	testenv.NoError(t, err)
	testenv.Lacks(t, string(written), "private")

	text, _ := reportOn(t, 0, "", path, path)
	testenv.InOrder(t, text, "| a_b.d|? | busy | 1 | 0 | - | 5s |", "| module.m.a_b.c | busy | 1 | 1 | 50s | 50s |",
		"| module.m.a_b.c | entra | 2 | 2 | 20s (most 30s) | 40s |")
	testenv.Lacks(t, text, "No waits", "Bars:")
	markdown, _ := reportOn(t, 0, "", "--format", "markdown", path, releasedTrace)
	testenv.Contains(t, markdown, "| ` a_b.d%7C? ` | ` busy ` | 1 |", "Verdict", "Bars:")
	document, _ := reportOn(t, 0, "", "--format", "json", path)
	testenv.Contains(t, document, `"targets": []`, `"cause": "entra", "count": 2, "cleared": 2, "attempts": 6,`, `"total_seconds": 40`)

	_, said := reportOn(t, 2, `{"version":1,"wait":"a","time":"2026-01-01T00:00:00Z","lag":{"cause":"busy","seconds":-1}}`, "-")
	testenv.Contains(t, said, "out of range")
}
