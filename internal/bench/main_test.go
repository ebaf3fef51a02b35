//go:build bench

// Package bench_test is the benchmark. It is a test package because only tests can have virtual time.
package bench_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m, testenv.FindCLI, testenv.BuildProvider) }

func buildCommand(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "readiness")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/readiness")
	build.Dir, build.Env = testenv.Repository(), append(os.Environ(), testenv.GoEnv()...)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}
