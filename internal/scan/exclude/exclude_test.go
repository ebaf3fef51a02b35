package exclude_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan/exclude"
	"terraform-provider-readiness/internal/testenv"
)

func TestPatternsMeanWhatTheyDoInGit(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	files := strings.Fields("a.tf ex/a.tf ex/test/b.tf m/ex/c.tf test/d.tf test/e/f.tf ../ex/g.tf ../up/ex/h.tf")
	for pattern, want := range map[string]string{
		"ex":                     "ex/a.tf ex/test/b.tf m/ex/c.tf ../up/ex/h.tf",
		"ex/":                    "ex/a.tf ex/test/b.tf m/ex/c.tf ../up/ex/h.tf",
		"ex/**":                  "ex/a.tf ex/test/b.tf ../up/ex/h.tf",
		"./ex":                   "ex/a.tf ex/test/b.tf ../up/ex/h.tf",
		"/a.tf":                  "a.tf",
		"a.tf":                   "a.tf ex/a.tf",
		"a.tf/":                  "",
		"e":                      "test/e/f.tf",
		"[!a-e].tf":              "test/e/f.tf ../up/ex/h.tf",
		"**/test/*.tf":           "ex/test/b.tf test/d.tf",
		"test/**/?.tf":           "test/d.tf test/e/f.tf",
		"../ex":                  "../ex/g.tf",
		"up":                     "",
		filepath.Join(dir, "m"):  "m/ex/c.tf",
		filepath.Base(dir) + "/": "",
	} {
		list, err := exclude.New([]string{pattern}, []string{"../up"})
		testenv.NoError(t, err)
		got := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !list.Has(file) })
		testenv.Equal(t, pattern+": "+strings.Join(got, " "), pattern+": "+want)
	}
}

func TestABadPatternIsNamed(t *testing.T) {
	for pattern, want := range map[string]string{"": "it is empty", "!a": "leading !", "a/b[": "unfinished"} {
		_, err := exclude.New([]string{"good", pattern}, nil)
		testenv.Contains(t, fmt.Sprint(err), fmt.Sprintf("--exclude %q", pattern), want)
	}
}
