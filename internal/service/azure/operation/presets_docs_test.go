package operation_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/service/azure/operation"
	"terraform-provider-readiness/internal/testenv"
)

const presetHeader = "| Preset | Reads the state from | Ready | Failed |\n|---|---|---|---|\n"

func presetRow(name string, preset operation.Preset) string {
	if preset.ListsLocks {
		return fmt.Sprintf("| `%s` | The list of a scope's locks. | the list is empty | none |\n", name)
	}
	// JMESPath's || would end a table's cell.
	path := func(text string) string { return "`" + strings.ReplaceAll(text, " || ", "` or `") + "`" }
	words := func(list string) string { return cmp.Or(strings.Join(strings.Fields(list), ", "), "none") }

	source := path(preset.StatePath) + "."
	if preset.Expand != "" {
		source += " The request adds `$expand=" + preset.Expand + "`."
	}
	if preset.Requires != "" {
		source += " The wait also goes on while " + preset.Unmet + "."
	}
	if also := preset.AlsoReady; also.Word != "" {
		source += " " + also.Word + " is ready too, " + also.Where + "."
	}
	for _, word := range slices.Sorted(maps.Keys(preset.Pending)) {
		if grace := preset.Pending[word].Grace; grace > 0 {
			source += fmt.Sprintf(" The wait fails once the state has been %s for %.0f minutes.", word, grace.Minutes())
		}
	}
	if preset.ErrorPath != "" {
		source += " The reason for a failure comes from " + path(preset.ErrorPath) + "."
	}
	return fmt.Sprintf("| `%s` | %s | %s | %s |\n", name, source, words(preset.Ready), words(preset.Failed))
}

func TestPresetsAreDocumented(t *testing.T) {
	want := presetHeader
	for _, name := range slices.Sorted(maps.Keys(operation.Presets)) {
		want += presetRow(name, operation.Presets[name])
	}

	template := filepath.Join(testenv.Repository(), "templates", "resources", "lro_wait.md.tmpl")
	page, err := os.ReadFile(template)
	testenv.NoError(t, err)
	got := regexp.MustCompile(regexp.QuoteMeta(presetHeader) + `(\|.*\n)*`).FindString(string(page))
	switch {
	case got == "":
		t.Fatalf("%s has no table that starts with:\n%s", template, presetHeader)
	case os.Getenv("READINESS_UPDATE") != "":
		testenv.NoError(t, os.WriteFile(template, []byte(strings.Replace(string(page), got, want, 1)), 0o600))
	case got != want:
		t.Errorf("the preset table is stale: run READINESS_UPDATE=1 go test ./internal/service/azure/operation "+
			"-run TestPresetsAreDocumented, then make docs. It should be:\n%s", want)
	}
}
