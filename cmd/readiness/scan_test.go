package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/testenv"
)

const vaultWithSleep = `data "azurerm_client_config" "current" {}

resource "azurerm_key_vault" "this" {}

resource "azurerm_role_assignment" "this" {
  scope                = azurerm_key_vault.this.id
  role_definition_name = "Key Vault Secrets Officer"
  principal_id         = data.azurerm_client_config.current.object_id
}

resource "time_sleep" "role" {
  create_duration = "90s"
  depends_on      = [azurerm_role_assignment.this]
}

resource "azurerm_key_vault_secret" "this" {
  key_vault_id = azurerm_key_vault.this.id
  depends_on   = [time_sleep.role]
}
`

func scanWith(t *testing.T, wantStatus int, arguments ...string) (stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	root := newRoot(testenv.Network())
	root.SetArgs(append([]string{"scan"}, arguments...))
	root.SetOut(&out)
	root.SetErr(&errOut)
	if status := execute(t.Context(), root); status != wantStatus {
		t.Fatalf("exit status %d, want %d\n%s%s", status, wantStatus, &out, &errOut)
	}
	return out.String(), errOut.String()
}

func enterModule(t *testing.T, source string) {
	t.Chdir(t.TempDir())
	testenv.NoError(t, os.WriteFile("main.tf", []byte(source), 0o600))
}

func TestScanReportsAndChecks(t *testing.T) {
	enterModule(t, vaultWithSleep)
	text, _ := scanWith(t, 0)
	testenv.Contains(t, text, "main.tf:11", "replace with readiness_access_gate", "Gates would replace 90s of sleep.")
	sarif, _ := scanWith(t, 1, "--check", "--diff", "--format", "sarif")
	if !json.Valid([]byte(sarif)) {
		t.Errorf("the SARIF is not JSON:\n%s", sarif)
	}

	testenv.NoError(t, os.WriteFile("other.tf", nil, 0o600))
	scanWith(t, 0, "--check", "other.tf")
	testenv.NoError(t, os.WriteFile("other.tf", []byte("{"), 0o600))
	scanWith(t, 0, "other.tf")
	scanWith(t, 1, "--check", "other.tf")
}

func TestScanRefusesBadInput(t *testing.T) {
	for argument, want := range map[string]string{"--format=xml": `"xml" is not known`,
		"--exclude=a[": `--exclude "a[" is not a valid pattern`,
		"gone\x1b[2J":  `cannot scan gone\x1b[2J`} {
		stdout, stderr := scanWith(t, 2, argument)
		testenv.Equal(t, stdout, "")
		testenv.Contains(t, stderr, want)
	}
}

func TestScanPatchIsWhatWriteDoes(t *testing.T) {
	for _, source := range []string{vaultWithSleep, "\ufeff" + strings.ReplaceAll(vaultWithSleep, "\n", "\r\n")} {
		enterModule(t, source)
		patch, _ := scanWith(t, 0, "--diff")
		apply := exec.Command("git", "-c", "core.autocrlf=false", "apply")
		apply.Stdin = strings.NewReader(patch)
		if output, err := apply.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s\n%s", err, output, patch)
		}
		patched, err := os.ReadFile("main.tf")
		testenv.NoError(t, err)

		enterModule(t, source)
		document, notes := scanWith(t, 0, "--write", "--format", "json")
		var result report.Result
		testenv.NoError(t, json.Unmarshal([]byte(document), &result))
		if wait := result.Waits[0]; !wait.Rewritable {
			t.Errorf("%s is not rewritable:\n%s", wait.Address, document)
		}
		testenv.Contains(t, notes, "Wrote main.tf")
		again, _ := scanWith(t, 0, "--write", "--check")
		testenv.Contains(t, again, "There is nothing to rewrite.")
		written, err := os.ReadFile("main.tf")
		testenv.NoError(t, err)
		testenv.Equal(t, string(written), string(patched))
	}
}

func readText(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	testenv.NoError(t, err)
	return string(content)
}

func TestScanLeavesAnIgnoredBlock(t *testing.T) {
	const gate = "resource \"readiness_endpoint_gate\" \"e\" {\n  http { url = 1 }\n}\n"
	source := strings.Replace(vaultWithSleep, `resource "time_sleep"`,
		"# readiness:ignore it reboots\nresource \"time_sleep\"", 1) + "// readiness:ignore on purpose\n" + gate
	enterModule(t, source)
	document, _ := scanWith(t, 0, "--check", "--trial", "--write", "--format", "json")
	testenv.Contains(t, document, `"ignored": "it reboots"`, `"rewritable": false`, `"problems": []`)
	testenv.Equal(t, readText(t, "main.tf"), source)
	sarif, _ := scanWith(t, 0, "--format", "sarif")
	testenv.InOrder(t, sarif, `"ruleId": "replace"`, `"justification": "it reboots"`,
		`"ruleId": "problem"`, `"justification": "on purpose"`)

	enterModule(t, source+strings.Replace(gate, `"e"`, `"next"`, 1))
	scanWith(t, 1, "--check")
}

func TestScanReadsAnExcludedFileButNeverWritesIt(t *testing.T) {
	sleep, rest, _ := strings.Cut(vaultWithSleep, `resource "azurerm_key_vault_secret"`)
	rest = `resource "azurerm_key_vault_secret"` + rest
	enterModule(t, sleep)
	testenv.NoError(t, os.WriteFile("generated.tf", []byte(rest), 0o600))
	testenv.NoError(t, os.Mkdir("examples", 0o700))
	testenv.NoError(t, os.WriteFile("examples/main.tf", []byte(vaultWithSleep), 0o600))
	testenv.NoError(t, os.WriteFile("examples/bad.tf", []byte("{"), 0o600))
	testenv.NoError(t, os.Mkdir("other", 0o700))
	testenv.NoError(t, os.WriteFile("other/main.tf", []byte(vaultWithSleep), 0o600))

	text, _ := scanWith(t, 0, "--write", "--exclude", "examples", "--exclude", "gen*.tf")
	testenv.Contains(t, text, "would change generated.tf, but it is excluded",
		"Wrote "+filepath.Join("other", "main.tf"))
	testenv.Lacks(t, text, "examples")
	testenv.Equal(t, readText(t, "main.tf")+readText(t, "generated.tf"), vaultWithSleep)
	testenv.Equal(t, readText(t, "examples/main.tf"), vaultWithSleep)
	scanWith(t, 0, "--check", "--exclude", "examples/**", "examples/main.tf")
}

// releasedJSONTypes holds the Go types that each released key decodes to. Keys may be added, but these must stay.
var releasedJSONTypes = map[string]string{
	"waits.file":            "string",
	"waits.line":            "float64",
	"waits.address":         "string",
	"waits.create_seconds":  "<nil> or float64",
	"waits.destroy_seconds": "<nil> or float64",
	"waits.cause":           "string",
	"waits.advice":          "string",
	"waits.gate":            "string",
	"waits.reason":          "string",
	"waits.rewritable":      "bool",
	"waits.direct":          "bool",
	"waits.rule":            "string",
	"problems.rule":         "string",
	"problems.file":         "string",
	"problems.line":         "float64",
	"problems.message":      "string",
}

func TestScanJSONKeepsItsKeys(t *testing.T) {
	enterModule(t, vaultWithSleep+`
resource "time_sleep" "teardown" { destroy_duration = "1m" }
resource "readiness_lro_wait" "no_triggers" {}
`)
	stdout, _ := scanWith(t, 0, "--format", "json")
	var document map[string]json.RawMessage
	testenv.NoError(t, json.Unmarshal([]byte(stdout), &document))
	for path, want := range releasedJSONTypes {
		list, key, _ := strings.Cut(path, ".")
		var items []map[string]any
		if err := json.Unmarshal(document[list], &items); err != nil {
			t.Fatalf("%s is not a list of objects: %v", list, err)
		}
		types := map[string]bool{}
		for i, item := range items {
			value, found := item[key]
			if !found {
				t.Errorf("%s[%d] has no key %q", list, i, key)
			}
			types[fmt.Sprintf("%T", value)] = true
		}
		if got := strings.Join(slices.Sorted(maps.Keys(types)), " or "); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}

func TestAFoldersNameIsNoCICommand(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"::error::x", "a ##vso[task.complete]"} {
		testenv.NoError(t, os.Mkdir(name, 0o700))
		testenv.NoError(t, os.WriteFile(filepath.Join(name, "main.tf"), []byte(`resource "time_sleep" "a" { create_duration = "1s" }`), 0o600))
	}
	for _, format := range []string{"text", "json", "sarif"} {
		var out strings.Builder
		root := newRoot(testenv.Network())
		root.SetArgs([]string{"scan", "--format", format})
		root.SetOut(&out)
		testenv.Equal(t, execute(t.Context(), root), 0)
		testenv.Contains(t, out.String(), "task.complete")
		testenv.Lacks(t, out.String(), "##vso[")
		testenv.Equal(t, regexp.MustCompile(`(?m)^\s*::`).MatchString(out.String()), false)
	}
}
