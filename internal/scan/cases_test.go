package scan_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan"
	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/scan/write"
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
					output = rewritten(t, filepath.Dir(path), scan.Options{Trial: strings.Contains(text, "--trial")})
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
	testenv.NoError(t, report.Text(&output, before))
	testenv.NoError(t, write.Apply(before.Plan.Edits))
	output.WriteString(strings.Join(before.Plan.Cautions, "\n"))
	for _, edit := range before.Plan.Edits {
		if options.Trial && edit.Before != nil {
			t.Errorf("a trial changed %s", edit.Path)
		}
		output.WriteString("\nWrote " + filepath.ToSlash(edit.Path) + "\n" + string(edit.After))
	}

	after, err := scan.Run([]string{"."}, options)
	testenv.NoError(t, err)
	if len(after.Problems) > len(before.Problems) {
		t.Errorf("the rewrite has problems: %+v\n%s", after.Problems, &output)
	}
	testenv.Equal(t, len(after.Plan.Edits), 0)
	return output.String()
}
