//go:build bench

// Package bench_test is the benchmark. It is a test package because only tests can have virtual time.
package bench_test

import (
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m, testenv.FindCLI, testenv.BuildProvider) }
