package provider_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestProviderHostKeepsTheWorkspaceID(t *testing.T) {
	t.Parallel()
	ws := testenv.Workspace(t)
	project := testenv.NewProject(t, withToken()+workspaceGate(ws.URL+"/browse?w=77", `checks = ["identity"]`)+`
resource "readiness_workspace_gate" "next" {
  host       = readiness_workspace_gate.this.provider_host
  checks     = ["jobs"]
  stable_for = "0s"
}
output "hosts" { value = "${readiness_workspace_gate.this.url} ${readiness_workspace_gate.this.provider_host}" }`)
	hosts := ws.URL + " " + ws.URL + "/?o=77"
	testenv.Contains(t, project.Run("plan"), hosts)
	project.Run("apply")
	testenv.Equal(t, ws.Requests("/jobs/")[0].Header.Get("X-Databricks-Workspace-Id"), "77")

	// A state from before the result existed gains it with no diff, even with no refresh.
	state := project.Read("terraform.tfstate")
	older := regexp.MustCompile(`"provider_host": ?"[^"]*",`).ReplaceAllString(state, "") // OpenTofu writes compact JSON.
	testenv.NotEqual(t, older, state)
	project.Write("terraform.tfstate", older)
	project.Run("plan", "-refresh=false", "-detailed-exitcode")
}

func TestThePlanWarnsOfMissingCredentials(t *testing.T) {
	t.Parallel()
	const later = `resource "terraform_data" "later" {}` + "\n"
	unknownHost := later + `resource "readiness_workspace_gate" "this" { host = terraform_data.later.id }`
	azureVariables := []string{"ARM_CLIENT_ID=a", "ARM_TENANT_ID=b", "ARM_CLIENT_SECRET=secret"}
	project := testenv.NewProject(t, "")
	for _, c := range []struct {
		config    string
		variables []string
		warning   string
	}{
		{unknownHost, nil, "No Databricks credentials are configured"},
		{unknownHost, []string{"DATABRICKS_TOKEN=" + sim.Token}, ""},
		{unknownHost, azureVariables, ""},
		{workspaceGate("127.0.0.1:1"), azureVariables, "No Databricks credentials are configured"},
		{workspaceGate("127.0.0.1:1", `token_wo = "token"`), nil, ""},
		{workspaceGate("127.0.0.1:1", `anonymous = true`), nil, ""},
		{lroWait(byID), nil, "No Azure credentials are configured"},
		{lroWait(byID), azureVariables, ""},
		{later + block(`provider "readiness"`, `azure { client_secret = terraform_data.later.id }`) + lroWait(byID),
			nil, ""},
	} {
		project.Write("main.tf", c.config)
		project.Env = append([]string{"PATH="}, c.variables...) // An installed CLI may hold a login.
		if plan := project.Run("plan"); c.warning == "" {
			testenv.Lacks(t, plan, "Warning")
		} else {
			testenv.Contains(t, plan, c.warning)
		}
	}
}

func TestFilesWithAByteOrderMark(t *testing.T) {
	a, ws, arm := accept(t), testenv.Workspace(t), newAzure(t)
	arm.On("PUT "+thing, sim.Status("Succeeded"))
	roots, err := unicode.UTF16(unicode.LittleEndian,
		unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(sim.Root().CertPEM, "\n", "\r\n"))
	testenv.NoError(t, err)
	marked := func(text string) string {
		return fmt.Sprintf("file(%q)", testenv.File(t, "marked", "\ufeff"+text+"\r\n"))
	}

	a.run(step{Config: strings.Replace(arm.signingIn(bySecret), testenv.RootFile, testenv.File(t, "roots.pem", roots), 1) +
		workspaceGate(ws.URL, `grace = "0s"`, "token_wo = "+marked(sim.Token)) +
		lroWait(byID, `start {
  method = "PUT"
  body = `+marked("{}")+"\n}")})
	testenv.Equal(t, arm.Requests("PUT /")[0].Body, "{}\r\n")
}
