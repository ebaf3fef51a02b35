package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestLiveLinesShowTheWindowAndTheTimeLeft(t *testing.T) {
	status := wait.Status{Elapsed: 14200 * time.Millisecond, Left: 45800 * time.Millisecond, Window: 3 * time.Second,
		Checks: []wait.CheckStatus{{Name: "http://api:8080/health", Passing: true, Passed: 18, Needed: 30},
			{Name: "db:5432", Passing: true, Passed: 3, Needed: 6}}}
	testenv.Equal(t, strings.Join(layOut(status, 79, 23, new(redact.Redactor).Clean), "\n"), `  http://api:8080/health  ready [######----] 18 of 30 passes
  db:5432                 ready [#####-----] 3 of 6 passes
[14s] 2 of 2 ready; all must pass for 3s; 46s left`)
}

func TestLiveLinesFitAnyTerminalAndDoNotActOnIt(t *testing.T) {
	var status wait.Status
	for i := range 30 {
		status.Checks = append(status.Checks, wait.CheckStatus{Name: fmt.Sprintf("https://host/\a%s/%d", strings.Repeat("長い", 40), i),
			State: "HTTP 503 \x1b[2J\u009b2J\r\n\u202e" + strings.Repeat("語", 90), Passing: i < 29})
	}
	clean := new(redact.Redactor).Clean
	for _, size := range [][2]int{{1, 1}, {2, 2}, {9, 3}, {79, 23}, {79, 30}, {200, 31}} {
		lines := layOut(status, size[0], size[1], clean)
		testenv.Equal(t, len(lines), size[1])
		for _, line := range lines {
			if cells(line) > size[0] || strings.ContainsAny(line, "\a\x1b\u009b\r\n\u202e") {
				t.Errorf("in %v: %q", size, line)
			}
		}
	}
	testenv.InOrder(t, strings.Join(layOut(status, 79, 5, clean), "\n"), "/29", "HTTP 503", "/0", "/1", "and 27 more", "29 of 30 ready")
	testenv.Equal(t, cells("a語"), 3)
}
