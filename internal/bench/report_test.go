//go:build bench

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/tabwriter"

	"terraform-provider-readiness/internal/testenv"
)

// publish prints a result. With READINESS_UPDATE set, it also rewrites the file that BENCHMARK.md links to.
func publish(t *testing.T, path, content string) {
	if filepath.Ext(path) == ".txt" {
		fmt.Print(content)
	}
	if os.Getenv("READINESS_UPDATE") != "" {
		testenv.NoError(t, os.WriteFile(filepath.Join(testenv.Repository(), path), []byte(content), 0o600))
	}
}

type report struct {
	strings.Builder
	t *testing.T
}

// table aligns rows whose cells are separated by tabs.
func (r *report) table(title string, rows ...string) {
	r.WriteString(title + "\n")
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, "  "+strings.Join(rows, "\n  "))
	testenv.NoError(r.t, table.Flush())
	for line := range strings.Lines(aligned.String()) {
		r.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	r.WriteString("\n")
}

// target fails the benchmark on a miss.
func (r *report) target(what string, got, most float64) {
	fmt.Fprintf(&r.Builder, "  %-52s %6.2f, at most %.2f\n", what, got, most)
	if got > most {
		r.t.Errorf("missed: %s", what)
	}
}
