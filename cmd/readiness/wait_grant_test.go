package main

import (
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestAGrantIsAwaited(t *testing.T) {
	ws := testenv.Workspace(t)
	args := []string{"workspace", "--host", ws.URL, "--token-file", testenv.File(t, "token", sim.Token),
		"--ca-file", testenv.RootFile, "--stable-for=0s", "--grant", `catalog = "main", privileges = ["use catalog"]`,
		"--grant", `metastore = "` + sim.MetastoreID + `", privileges = ["CREATE CATALOG"]`}
	_, stderr := waitFor(t, 1, append(args, "--timeout=1s")...)
	testenv.Contains(t, stderr, "grant[1]", "no CREATE_CATALOG on metastore")

	ws.Grant("metastore "+sim.MetastoreID, sim.UserName, "CREATE_CATALOG")
	waitFor(t, 0, args...)
}
