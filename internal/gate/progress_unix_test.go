//go:build unix

package gate_test

import (
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/testenv"
)

func TestAPipeThatNobodyReadsDoesNotHoldAWait(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	testenv.NoError(t, syscall.Mkfifo(pipe, 0o600))
	t.Setenv("READINESS_PROGRESS_FILE", pipe)
	c := gatetest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		outcome, said := c.Run(t, workspace.Definition, gate.Create, gatetest.Host)
		testenv.Equal(t, outcome.Failure, nil)
		testenv.Contains(t, said, "The progress file cannot be written")
	})
}
