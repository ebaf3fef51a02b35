//go:build unix

package command_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/command"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func run(t *testing.T, parsed *gate.Config) gate.Response {
	t.Helper()
	return parsed.Run(t.Context(), gate.Create, gate.Request{Env: gatetest.ProviderOn(t, testenv.Network(), "")}, nil)
}

func TestTheOfferedSkipNamesOneGate(t *testing.T) {
	const failing = `command = ["false"]; failed_exit_codes = [1]; `
	var gates []*gate.Config
	for _, more := range []string{
		fmt.Sprintf("working_dir = %q", t.TempDir()), fmt.Sprintf("working_dir = %q", t.TempDir()),
		`env = { A = "1" }`, `stdout_regex = "a"`, `stdout_regex = "b"`,
	} {
		gates = append(gates, gatetest.Read(t, command.Definition, failing+more))
	}
	for _, failed := range gates {
		t.Setenv("READINESS_SKIP", "")
		t.Setenv("READINESS_SKIP", regexp.MustCompile(`READINESS_SKIP=(\S+)`).FindStringSubmatch(run(t, failed).Failure.Detail)[1])
		for _, other := range gates {
			testenv.Equal(t, run(t, other).Failure == nil, other == failed)
		}
	}
}

func TestTheProgramsNameSkipsItsGates(t *testing.T) {
	parsed := gatetest.Read(t, command.Definition, `command = ["/bin/sh", "-c", "exit 1"]; failed_exit_codes = [1]`)
	for value, skips := range map[string]bool{"sh": true, "command:sh": true, "command_gate:sh-cfbb": true, "bash": false} {
		t.Setenv("READINESS_SKIP", value)
		testenv.Equal(t, run(t, parsed).Failure == nil, skips)
	}
}

func TestWordsKeepTheirBytes(t *testing.T) {
	const decomposed = "cafe\u0301"
	dir := filepath.Join(t.TempDir(), decomposed)
	testenv.NoError(t, os.MkdirAll(filepath.Join(dir, decomposed), 0o700))
	arguments := gatetest.Object(t, `failed_exit_codes = [1]; stable_for = "0s"`).AsValueMap()
	arguments["working_dir"] = config.Exact(dir)
	testenv.NoError(t, command.Definition.Subcommand.Words([]string{"test", "-d", decomposed}, arguments))
	if failure := run(t, command.Definition.Read(cty.ObjectVal(arguments), gate.AsCommand)).Failure; failure != nil {
		t.Error(failure)
	}
}
