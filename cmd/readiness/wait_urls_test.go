package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestTheHabitsOfOtherWaitersWork(t *testing.T) {
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("/me", sim.Always(sim.Text(401, "who?")))
	server.Script("/block", sim.Always(sim.Text(200, "up")))
	_, stderr := waitFor(t, 0, "endpoint", server.Address(), "-t", "30", "--status", "401,403", "-H", "accept: a/b, c:d", server.URL+"/me",
		"--http", fmt.Sprintf("url = %q", server.URL+"/block"), "--stable-for=0s", "--")
	testenv.Contains(t, stderr, "Checked "+server.URL+", "+server.Address()+".\n")
	testenv.Lacks(t, stderr, "http[", "tcp[", "\x1b")
	testenv.Equal(t, server.Requests("/me")[0].Header.Get("Accept"), "a/b, c:d")
	testenv.Lacks(t, server.Requests("/block")[0].Header.Get("Accept"), "a/b")

	_, stderr = waitFor(t, 1, "endpoint", server.URL+"/me", "--timeout", "0.2", "--stable-for=0s")
	testenv.Contains(t, stderr, "The timeout of 200ms ran out")
	testenv.Lacks(t, stderr, "http[")
}

func TestARuleNamesACheckByItsPlaceAndNothingSavedHasItsPath(t *testing.T) {
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("", sim.Always(sim.Text(503, "starting")))
	url, trace := server.URL+"/private", filepath.Join(t.TempDir(), "trace")
	_, stderr := waitFor(t, 0, "endpoint", url, url, "--stable-for=0s", "--trace-file", trace, "-t", "5",
		"--rules", `[{ check = "http[0]", status = [503], verdict = "ready" }, { check = "http[1]", status = [503], verdict = "ready" }]`)
	testenv.Contains(t, stderr, url+" (http[0]): ", url+" (http[1]): ", "Checked "+server.URL+".")
	saved, err := os.ReadFile(trace)
	testenv.NoError(t, err)
	testenv.Contains(t, string(saved), `"check":"http[1]"`)
	testenv.Lacks(t, string(saved), "private")
}

func TestATimeoutThatGoesToTheProgramIsPointedOut(t *testing.T) {
	_, stderr := waitFor(t, 0, "command", "--stable-for=0s", "--", "true", "--timeout=2s")
	testenv.InOrder(t, stderr, "Warning: --timeout goes to the program", "Ready after")
	_, stderr = waitFor(t, 0, "command", "--stable-for=0s", "-t", "9", "--", "true", "--timeout=2s", "--quiet")
	testenv.Lacks(t, stderr, "Warning")
}
