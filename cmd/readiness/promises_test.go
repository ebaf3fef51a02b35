package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// These tests hold the promise that a script which worked with a release keeps working.

// commandsAndFlags has a line for each command, flag and short flag under this command.
func commandsAndFlags(command *cobra.Command) []string {
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	path := command.CommandPath()
	lines := []string{path}
	describe := func(flag *pflag.Flag) {
		value := " VALUE"
		if flag.NoOptDefVal != "" {
			value = ""
		}
		if flag.Name != flag.Shorthand {
			lines = append(lines, path+" --"+flag.Name+value)
		}
		if flag.Shorthand != "" {
			lines = append(lines, path+" -"+flag.Shorthand+value)
		}
	}
	command.LocalFlags().VisitAll(describe)
	command.InheritedFlags().VisitAll(describe)
	for _, child := range command.Commands() {
		lines = append(lines, commandsAndFlags(child)...)
	}
	return lines
}

func TestNoCommandOrFlagIsRemoved(t *testing.T) {
	current := commandsAndFlags(newRoot(testenv.Network()))
	released, err := os.ReadFile("testdata/flags.txt")
	testenv.NoError(t, err)
	for line := range strings.Lines(string(released)) {
		if !slices.Contains(current, strings.TrimSpace(line)) {
			t.Errorf("this was released, and has changed or gone: %s", line)
		}
	}
	if !t.Failed() && os.Getenv("READINESS_UPDATE") != "" {
		slices.Sort(current)
		testenv.NoError(t, os.WriteFile("testdata/flags.txt", []byte(strings.Join(current, "\n")+"\n"), 0o600))
	}
}

func TestNoExitCodeChanges(t *testing.T) {
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("/up", sim.Always(sim.Text(200, "up")))
	server.Script("/down", sim.Always(sim.Text(503, "starting")))
	module := func(content string) string { return filepath.Dir(testenv.File(t, "main.tf", content)) }
	clean, sleepy := module(`resource "terraform_data" "this" {}`), module(`
resource "azurerm_databricks_workspace" "this" {}
resource "time_sleep" "workspace" {
  create_duration = "300s"
  depends_on      = [azurerm_databricks_workspace.this]
}
resource "databricks_cluster" "this" { depends_on = [time_sleep.workspace] }`)
	endpoint := func(path string, flags ...string) []string {
		return append([]string{"wait", "endpoint", server.URL + path, "--stable-for=0s"}, flags...)
	}
	failOn503 := `--rules={ status = [503], verdict = "failed" }`

	for code, commands := range map[int][][]string{
		0: {
			{"--version"}, {"--help"}, {"wait", "-h"}, {"wait", "drain", "-h"}, {"wait", "endpoint", server.URL, "--help"},
			endpoint("/up"), endpoint("/up", "--json"),
			{"scan", sleepy}, {"scan", "--diff", sleepy}, {"scan", "--check", clean},
		},
		1: {endpoint("/down", "--timeout=200ms"), endpoint("/down", failOn503), {"scan", "--check", sleepy}},
		2: {
			{"misspelled"}, {"wait"}, {"wait", "misspelled"}, {"wait", "endpoint"},
			endpoint("/up", "--misspelled"), endpoint("/up", "--timeout=soon"),
			{"scan", "--format=misspelled", clean}, {"scan", filepath.Join(clean, "absent")},
		},
	} {
		for _, args := range commands {
			var said strings.Builder
			root := newRoot(testenv.Network())
			root.SetArgs(args)
			root.SetOut(io.Discard)
			root.SetErr(&said)
			if got := execute(t.Context(), root); got != code {
				t.Errorf("%q exits with %d, and a release gave %d:\n%s", args, got, code, &said)
			}
		}
	}
}
