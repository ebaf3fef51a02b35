package provider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestInsecureIsRefusedBesideCredentials(t *testing.T) {
	insecure := func(more string) string { return httpEntry("https://h", "insecure = true; "+more) }
	const at = "http[0].insecure"
	wantRefusals(t, "readiness_endpoint_gate", []refusal{
		{insecure(`auth = "databricks"`), at, "in auth"},
		{insecure(`headers_wo = { A = UNKNOWN }`), at, "in headers_wo"},
		{insecure("") + `; headers_wo = { A = "b" }`, at, "the gate's headers_wo"},
		{insecure(`body_wo = "b"`), at, "body_wo"},
		{insecure(clientCertificate), at, "client_cert_pem"},
		{insecure(`headers = { cookie = "b" }`), at, "header cookie"},
		{insecure(`headers = { X-API-Key = "b" }`), at, "header X-API-Key"},
		{insecure(fmt.Sprintf("ca_pem = %q", sim.Root().CertPEM)), at, "ignored"},
		{insecure(`headers = { Host = "a", Accept = "b" }; server_name = "a"`), "", ""},
		{httpEntry("https://h", `insecure = false; body_wo = "b"`), "", ""},
		{httpEntry("http://h", `server_name = "a"`), "http[0].server_name", "plain HTTP"},
		{httpEntry("https://h", `expect_headers = { a = "1", A = "2" }`), "expect_headers", "twice"},
	})
}

func TestInsecureAtApply(t *testing.T) {
	a, server := accept(t), testenv.Started(t, sim.NewServer(sim.TLS()))
	server.Script("", sim.Times(1, sim.Text(200, "", "X-Version", "1")), sim.Always(sim.Text(200, "", "X-Version", "2")))
	a.run(
		step{
			Config: "resource \"terraform_data\" \"later\" { input = true }\n" +
				endpointGate(httpEntry(server.URL, `insecure = terraform_data.later.output; body_wo = "hush"`)),
			ExpectError: says("the credential in body_wo"),
		},
		step{
			PreConfig: func() { testenv.Equal(t, server.Count(""), 0) },
			Config:    endpointGate(httpEntry(server.URL, `insecure = true; expect_headers = { x-VERSION = "2" }`)),
		},
	)
	testenv.Equal(t, server.Count(""), 2)
}

// kubernetesRecipe is the example file, pointed at the server, with quick timing in place of its triggers.
func kubernetesRecipe(t *testing.T, file string, server *sim.Server, timeout string) string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(testenv.Repository(), "examples", "resources",
		"readiness_endpoint_gate", file))
	testenv.NoError(t, err)
	config := regexp.MustCompile(`triggers = .*`).ReplaceAllLiteralString(string(source), `stable_for = "0s"`+quick+timeout)
	for name, value := range map[string]string{"url": server.URL, "ca_pem": sim.Root().CertPEM, "token": "cluster-token"} {
		config += fmt.Sprintf("variable \"cluster_%s\" { default = %q }\n", name, value)
	}
	return config
}

func TestKubernetesRecipes(t *testing.T) {
	t.Parallel()
	deployment := func(replicas int, status string) sim.Reply {
		return sim.Text(200, fmt.Sprintf(`{"kind":"Deployment","apiVersion":"apps/v1",`+
			`"metadata":{"name":"web","generation":2},"spec":{"replicas":%d},"status":{%s}}`,
			replicas, status))
	}
	counts := func(generation, all, updated, available int) sim.Reply {
		return deployment(3, fmt.Sprintf(`"observedGeneration":%d,"replicas":%d,"updatedReplicas":%d,"availableReplicas":%d`,
			generation, all, updated, available))
	}
	crd := func(conditions string) sim.Reply {
		return sim.Text(200, `{"kind":"CustomResourceDefinition","apiVersion":"apiextensions.k8s.io/v1","status":{"conditions":`+
			conditions+`,"storedVersions":["v1"]}}`)
	}
	const stuck = `,"conditions":[{"type":"Progressing","status":"False","reason":"ProgressDeadlineExceeded","message":"Timed out."}]`
	missing := sim.Text(404, `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"NotFound","code":404}`)
	installing := crd(`[{"type":"NamesAccepted","status":"True"},{"type":"Established","status":"False","message":"Installing."}]`)
	for name, c := range map[string]struct {
		replies   []sim.Reply
		complaint string
	}{
		"deployment late": {[]sim.Reply{
			missing, sim.Text(200, `{}`), deployment(3, ""), deployment(0, ""), counts(1, 3, 3, 3),
			deployment(3, `"observedGeneration":1`+stuck),
			deployment(3, `"observedGeneration":2`), counts(2, 3, 1, 3), counts(2, 4, 3, 3), counts(2, 3, 3, 2),
			counts(2, 3, 3, 3),
		}, ""},
		"deployment of none": {[]sim.Reply{deployment(0, `"observedGeneration":2,"replicas":1`),
			deployment(0, `"observedGeneration":2`)}, ""},
		"deployment never": {[]sim.Reply{counts(1, 3, 3, 3)}, `is "not observed"`},
		"deployment stuck": {[]sim.Reply{deployment(3, `"observedGeneration":2`+stuck)}, `state_path is "deadline exceeded": Timed out.`},
		"crd late": {[]sim.Reply{missing, crd("null"), installing,
			crd(`[{"type":"Established","status":"True"}]`)}, ""},
		"crd never": {[]sim.Reply{installing}, `state_path is "not established"`},
	} {
		t.Run(name, func(t *testing.T) {
			a, server := accept(t), testenv.Started(t, sim.NewServer(sim.TLS()))
			var steps []sim.Step
			for _, reply := range c.replies {
				steps = append(steps, sim.Times(1, reply))
			}
			server.Script("", append(steps, sim.Always(c.replies[len(c.replies)-1]))...)
			file := strings.Fields(name)[0] + ".tf"
			if c.complaint != "" {
				a.run(step{Config: kubernetesRecipe(t, file, server, giveUp), ExpectError: says(c.complaint)})
				return
			}
			a.run(step{Config: kubernetesRecipe(t, file, server, `timeouts { create = "30s" }`)})
			testenv.Equal(t, server.Count(""), len(c.replies))
			testenv.Equal(t, server.Requests("")[0].Header.Get("Authorization"), "Bearer cluster-token")
		})
	}
}
