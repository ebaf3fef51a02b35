package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// waitFor runs readiness wait in process, on the confined network, and expects the status.
func waitFor(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	return runLine(t, status, append([]string{"wait"}, args...)...)
}

func TestEveryArgumentOfEveryGateButTheClusterHasAFlag(t *testing.T) {
	help := map[*gate.Definition]string{}
	for _, definition := range all.Definitions {
		if definition.Subcommand != nil {
			help[definition], _ = waitFor(t, 0, strings.Fields(definition.Subcommand.Use)[0], "--help")
		}
	}
	for _, definition := range all.Definitions {
		if definition.NoTrial {
			testenv.Equal(t, help[definition], "")
			continue
		}
		for _, argument := range definition.Arguments(gate.AsCommand) {
			testenv.Contains(t, help[definition], "--"+strings.TrimSuffix(flagName(argument.Name), "-wo"))
		}
		testenv.Lacks(t, help[definition], "--triggers", "--when", "--timeouts", "--token-wo", "saved in state")
	}
}

func TestAWorkspaceIsAwaitedWithATokenFromAFile(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(sim.Token+"\r\n", ""), "\x00") + "\x00"
	for _, content := range []string{sim.Token, "\ufeff" + sim.Token + "\n", utf16} {
		ws := testenv.Workspace(t)
		ws.Script("/jobs/list", sim.Times(2, sim.Unavailable))
		stdout, stderr := waitFor(t, 0, "workspace", "--host", ws.URL+"/?o="+sim.WorkspaceID, "--checks", "jobs,clusters",
			"--checks", "identity", "--json",
			"--token-file", testenv.File(t, "token",
				content), "--ca-file", testenv.RootFile, "--stable-for", "0s", "--polling", `max_interval = "10ms"`)
		testenv.Contains(t, stderr, "TEMPORARILY_UNAVAILABLE", "clusters", "identity", "Ready after")
		var results struct {
			URL      string
			Host     string `json:"provider_host"`
			Attempts int
		}
		testenv.NoError(t, json.Unmarshal([]byte(stdout), &results))
		testenv.Equal(t, results.URL, ws.URL)
		testenv.Equal(t, results.Host, ws.URL+"/?o="+sim.WorkspaceID)
		if results.Attempts < 5 {
			t.Errorf("only %d attempts", results.Attempts)
		}
	}
}

func TestAddressesJSONAndHCLAddUp(t *testing.T) {
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("", sim.Always(sim.Text(200, "up")))
	t.Setenv("KEY", "very-secret-key\n")
	stdout, stderr := waitFor(t, 0, "endpoint", server.URL+"/plain", "tcp://"+server.Address(), "--stable-for=0s",
		"--http", fmt.Sprintf(`[{"url": "%s/json", "method": "POST", "body": "${env(\"KEY\")}"}]`, server.URL),
		"--http", fmt.Sprintf(`{ url = "%s/hcl", headers_wo = { Authorization = "Bearer ${env("KEY")}" } }`, server.URL))
	testenv.Equal(t, stdout, "")
	testenv.Contains(t, stderr, "] "+server.Address()+": ready", server.URL+"/plain: ready")
	testenv.Equal(t, server.Count("/plain"), 1)
	testenv.Equal(t, server.Requests("/json")[0].Body, `${env("KEY")}`)
	testenv.Equal(t, server.Requests("/hcl")[0].Header.Get("Authorization"), "Bearer very-secret-key")
}

func TestATimeoutNamesTheFlagAndHidesAnEchoedSecret(t *testing.T) {
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("", sim.Always(sim.Text(503, "no such key: very-secret-key")))
	stdout, stderr := waitFor(t, 1, "endpoint", server.URL, "--json", "--stable-for=0s", "--timeout=1s",
		"--headers-file", testenv.File(t, "headers", `{"X-Key": "very-secret-key"}`))
	testenv.Contains(t, stdout, `"ready": false`, `"ready_after_seconds": null`, `"error": { "summary": "Endpoint not ready after 1`,
		`"timelines": [ { "check": "http[0]"`, `"state": "HTTP 503, expected 2xx"`)
	testenv.Equal(t, server.Requests("")[0].Header.Get("X-Key"), "very-secret-key")
	testenv.Contains(t, stderr, "Error: Endpoint not ready", "no such key", "raise --timeout")
	testenv.Lacks(t, stdout+stderr, "very-secret-key", "timeouts block")
}

func TestATrialExitsWithZeroAndSaysThatItIsNotReady(t *testing.T) {
	stdout, stderr := waitFor(t, 0, "workspace", "--host=nowhere.example.test", "--min-wait=200ms", "--on-failure=warn", "--format=json")
	testenv.Contains(t, stderr, "Warning: Workspace not ready: cannot start waiting", "because of --on-failure warn")
	testenv.Lacks(t, stderr, "Ready after")
	testenv.Contains(t, stdout, `"ready": false`, `"provider_host": "https://nowhere.example.test"`, `"error": { "summary"`)
}

func TestACommandKeepsItsOwnFlagsAndItsSecrets(t *testing.T) {
	t.Setenv("INHERITED_TOKEN", "secret-one")
	t.Setenv("PASSWORD", "secret-two")
	waitFor(t, 0, "command", "--stable-for=0s", "--", "true")
	_, stderr := waitFor(t, 1, "command", "--failed-exit-codes=3", "--env-wo", `{ A = env("PASSWORD") }`, "--env", `{ B = "plain" }`,
		"sh", "-c", `echo $INHERITED_TOKEN $A $B secret-three secret-four "$@"; exit 3`, "db://me:secret-three@host", "--help", "a,b",
		"--password", "secret-four")
	testenv.Contains(t, stderr, "plain", "--help a,b", "--failed-exit-codes")
	testenv.Lacks(t, stderr, "secret-")
}

func TestHintsNameFlagsAndAServersWordsStayItsOwn(t *testing.T) {
	const words = "The next apply sends nothing; raise it in the timeouts block, or ${timeout} for $5"
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("/down", sim.Always(sim.Text(503, words)))
	server.Script("/odd", sim.Always(sim.Text(200, `{"status":"It's done"}`)))
	for path, want := range map[string]string{"/down": words, "/odd": `--states '{ ready = ["It'\''s done"] }'`} {
		_, stderr := waitFor(t, 1, "operation", "--anonymous", "--url", server.URL+path, "--timeout=10ms")
		testenv.Contains(t, stderr, want)
	}
	_, stderr := waitFor(t, 2, "operation", "--anonymous", "--url", server.URL, "--until=exists", "--state-path=a")
	testenv.Contains(t, stderr, "--state-path is not valid: --until exists does not read it")
}

func TestAnOperationPrintsItsExports(t *testing.T) {
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("", sim.Always(sim.Text(200, `{"status":"Succeeded","name":"mine"}`)))
	t.Setenv("KEY", "very-secret-key")
	stdout, stderr := waitFor(t, 0, "operation", "--url", server.URL+"/op", "--anonymous", "--export", `{ n = "name" }`, "--json",
		"--headers", `{ Authorization = env("KEY") }`)
	testenv.Contains(t, stdout, `"state": "Succeeded"`, `"output": { "n": "mine" }`)
	testenv.Lacks(t, stderr, "saved in state")
}

func TestDrainWaitsForTheMachinesUnlessItIsSkipped(t *testing.T) {
	ec2 := testenv.Started(t, sim.NewEC2())
	ec2.Launch(sim.Instance{ID: "i-1", Tags: sim.Tags("Vendor=Databricks")})
	t.Setenv("SECRET", "aws-secret")
	args := []string{"drain", "--aws", `{ subnet_ids = ["subnet-0a"] }`, "--stable-for=0s", "--timeout=2s", "--ca-file",
		testenv.RootFile, "--provider-aws",
		fmt.Sprintf(`{ region = "eu-central-1", endpoint = %q, access_key = %q, secret_key = env("SECRET") }`, ec2.URL,
			sim.AccessKey)}
	_, stderr := waitFor(t, 1, args...)
	testenv.Contains(t, stderr, "Compute not drained", "i-1", "The timeout of 2s", "READINESS_SKIP_DRAIN=true")
	testenv.Lacks(t, stderr, "second destroy")

	t.Setenv("READINESS_SKIP_DRAIN", "true")
	_, stderr = waitFor(t, 0, args...)
	testenv.Contains(t, stderr, "Warning: The drain was skipped")
	testenv.Lacks(t, stderr, "Ready")

	t.Setenv("READINESS_SKIP_DRAIN", "")
	ec2.SetState("terminated", "i-1")
	_, stderr = waitFor(t, 0, args...)
	testenv.Contains(t, stderr, "Ready after")
}

func TestBadInputSendsNothingAndEchoesNoSecret(t *testing.T) {
	server := testenv.Started(t, sim.NewServer(nil))
	const secret = "hunter2hunter2"
	entry := func(more string) string { return fmt.Sprintf(`--http={ url = %q, %s }`, server.URL, more) }
	host := "--host=" + server.URL
	for _, c := range [][]string{
		{"name a gate"},
		{`Did you mean "workspace"`, "workspaec"},
		{"--host is not valid: it is required", "workspace"},
		{"stands alone", "workspace", "-h", server.URL},
		{"stands alone", "workspace", "--checks=jobs", "-h"},
		{"stands alone", "-h", server.URL},
		{"no such command", "-h", server.URL, "workspace", "--checks=jobs"},
		{"stands alone", "endpoint", "-h", server.URL},
		{"stands alone", "workspace", "-h" + server.URL},
		{"two hyphens", "workspace", "-host", server.URL},
		{"more than once", "workspace", host, host},
		{"takes only flags", "workspace", host, secret},
		{"No Databricks credentials", "workspace", host},
		{"--token-file or --token-env", "workspace", host, "--token", secret},
		{"--token-file or --token-env", "workspace", host, "--token-wo=" + secret},
		{"two hyphens", "workspace", host, "-token=" + secret},
		{"two hyphens", "workspace", host, "---token=" + secret},
		{"variable is not set", "workspace", host, "--token-env", secret},
		{"file cannot be read", "workspace", host, "--token-file", secret},
		{"file is empty", "workspace", host, "--token-file", testenv.File(t, "empty", "\n")},
		{"--databricks.token: a secret", "workspace", host, "--databricks", `{"token": "` + secret + `"}`},
		{"Variables not allowed", "workspace", host, "--databricks", `{ token = ` + secret + ` }`},
		{"--ca-file cannot be used", "endpoint", server.URL, "--ca-file", "absent.pem"},
		{"address 2 must start with", "endpoint", server.URL, secret},
		{"only a host and a port", "endpoint", "tcp://me:" + secret + "@" + server.Address()},
		{"Lower --stable-for or raise --timeout", "endpoint", server.URL, "--timeout=2s", "--stable-for=2s"},
		{"has no unit", "endpoint", server.URL, "--stable-for=20"},
		{"more than zero", "endpoint", server.URL, "-t", "0"},
		{"more than once", "endpoint", server.URL, "-t", "5", "--timeout=5s"},
		{"be a host and a port", "endpoint", "me:" + secret},
		{"only a host and a port", "endpoint", "me:" + secret + "@" + server.Address()},
		{"--header: a secret", "endpoint", server.URL, "-H", "authorization: Bearer " + secret},
		{"--header: a secret", "endpoint", server.URL, "-HX-Api-Key:" + secret},
		{"'Name: value'", "endpoint", server.URL, "-H", secret},
		{"'Name: value'", "endpoint", server.URL, "-H", "Basic " + secret + ":x"},
		{"'Name: value'", "endpoint", server.URL, "-H", "A: b\r\nC: " + secret},
		{"Accept is given more than once", "endpoint", server.URL, "-H", "Accept: a", "-H", "accept: b"},
		{"--status: give", "endpoint", server.URL, "--status", "2xx"},
		{"--status: give", "endpoint", server.URL, "--status="},
		{"there is none", "endpoint", server.Address(), entry(""), "--status", "401"},
		{"program after -- cannot be run", "endpoint", server.URL, "--", "absent-" + secret},
		{"--timeout comes after the program", "command", "test", "-e", "x", "--timeout", "2s"},
		{"--stable-for comes after the program", "command", "false", "--stable-for=" + secret},
		{"-t comes after the program", "command", "false", "-t", "2"},
		{"a secret on the command line", "endpoint", server.URL, "--headers", `{ X = "` + secret + `" }`},
		{"--headers-file: ", "endpoint", server.URL, "--headers-file", testenv.File(t, "headers", "Authorization: Bearer "+secret)},
		{`Did you mean "body_regex"`, "endpoint", entry(`body_regexp = "up"`)},
		{"Duplicate object attribute", "endpoint", entry(`body_regex = "a", body_regex = "b"`)},
		{"Duplicate object attribute", "endpoint", server.URL, "--polling", `{"max_interval": "1s", "max_interval": "2s"}`},
		{"--http[0].body_wo: a secret", "endpoint", entry(`body_wo = jsonencode({ a = "` + secret + `" })`)},
		{"--http[0].headers: a secret", "endpoint", entry(`headers = { authorization = "` + secret + `" }`)},
		{"--http[0].headers_wo: a secret", "endpoint", entry(`headers_wo = { A = env("HOME"), B = "` + secret + `" }`)},
		{"env() at line 1", "endpoint", entry(`body_wo = env("` + secret + `")`)},
		{"it is null", "endpoint", "--http=null"},
		{"it is empty", "endpoint", server.URL, "--rules="},
		{"stable_for (10s) is not below the timeout (5s)", "drain", "--databricks", fmt.Sprintf("host = %q", server.URL),
			"--timeout=5s", "--stable-for=10s"},
		{"after 1m. Lower it, or raise --timeout", "drain", "--timeout=1m", "--databricks", fmt.Sprintf("host = %q", server.URL),
			"--aws", `{ subnet_ids = ["subnet-0a"], terminate = { after = "2m", tags = { Team = "a" } } }`},
	} {
		t.Run(c[0], func(t *testing.T) {
			stdout, stderr := waitFor(t, 2, c[1:]...)
			testenv.Contains(t, stderr, c[0])
			testenv.Lacks(t, stdout+stderr, secret)
			testenv.Equal(t, server.Count(""), 0)
		})
	}
}

func TestACAFileWithNoCertificateIsNamed(t *testing.T) {
	path := testenv.File(t, "roots.pem", "")
	_, stderr := waitFor(t, 2, "workspace", "--host", testenv.Workspace(t).URL, "--anonymous", "--ca-file", path)
	testenv.Contains(t, stderr, path, "no PEM certificate")
}
