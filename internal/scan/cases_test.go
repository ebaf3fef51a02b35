package scan_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan"
	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/scan/rewrite"
	"terraform-provider-readiness/internal/testenv"
)

// TestCases scans and rewrites each project in testdata. In its EXPECTED file, a line "$ FLAGS" starts a run on a fresh
// copy. After it, "+ TEXT" must be in the report, the warnings or the changed files, and "- TEXT" must not.
// Other lines say why.
func TestCases(t *testing.T) {
	expectations, err := filepath.Glob(filepath.Join(testenv.Repository(), "internal/scan/testdata/*/EXPECTED"))
	testenv.NoError(t, err)
	testenv.AtLeast(t, len(expectations), 1)
	for _, path := range expectations {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			expected, err := os.ReadFile(path)
			testenv.NoError(t, err)
			testenv.InOrder(t, "\n"+string(expected), "$", "+ ")
			var output string
			for line := range strings.Lines(string(expected)) {
				switch mark, text, _ := strings.Cut(strings.TrimSpace(line), " "); mark {
				case "$":
					output = rewritten(t, filepath.Dir(path), scan.Options{Rewrite: rewrite.Options{
						Trial:         strings.Contains(text, "--trial"),
						AllowDeferral: strings.Contains(text, "--allow-deferral"),
					}})
				case "+":
					testenv.Contains(t, output, text)
				case "-":
					testenv.Lacks(t, output, text)
				}
			}
		})
	}
}

// rewritten also checks that a second scan finds no new problem, and nothing more to write.
func rewritten(t *testing.T, project string, options scan.Options) string {
	t.Helper()
	t.Chdir(t.TempDir())
	testenv.NoError(t, os.CopyFS(".", os.DirFS(project)))
	before, err := scan.Run([]string{"."}, options)
	testenv.NoError(t, err)
	var output strings.Builder
	testenv.NoError(t, report.Text(&output, before, options.Rewrite.Draft))
	edits, warnings, err := options.Rewrite.Plan(before.Waits)
	testenv.NoError(t, err)
	testenv.NoError(t, rewrite.Apply(edits))
	output.WriteString(strings.Join(warnings, "\n"))
	for _, edit := range edits {
		output.WriteString("\nWrote " + filepath.ToSlash(edit.Path) + "\n" + string(edit.After))
	}

	after, err := scan.Run([]string{"."}, options)
	testenv.NoError(t, err)
	if len(after.Problems) > len(before.Problems) {
		t.Errorf("the rewrite has problems: %+v\n%s", after.Problems, &output)
	}
	again, _, err := options.Rewrite.Plan(after.Waits)
	testenv.NoError(t, err)
	testenv.Equal(t, len(again), 0)
	return output.String()
}
