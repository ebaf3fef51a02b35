package provider_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/provider"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m, testenv.FindCLI, testenv.BuildProvider, startCheaply) }

// startCheaply saves about a third of each short run of the CLI. internal/release runs it with its defaults.
func startCheaply() error {
	return errors.Join(os.Setenv("TF_DISABLE_PLUGIN_TLS", "1"), os.Setenv("GOGC", "400"), os.Setenv("GOMAXPROCS", "1"))
}

type step = resource.TestStep

// quick makes a gate poll fast, so that scripts can count requests and not seconds.
const quick = `
  polling {
    min_interval = "10ms"
    max_interval = "20ms"
  }
`

// acceptance runs the provider in this process, under the real CLI.
type acceptance struct {
	t       *testing.T
	network httpcall.Network

	mu          sync.Mutex
	diagnostics []string
}

func accept(t *testing.T) *acceptance {
	t.Parallel()
	return acceptAlone(t)
}

// acceptAlone is for tests that set variables.
func acceptAlone(t *testing.T) *acceptance { return &acceptance{t: t, network: testenv.Network()} }

func (a *acceptance) run(steps ...step) {
	a.t.Helper()
	// UnitTest, unlike Test, does not skip when TF_ACC is unset.
	resource.UnitTest(a.t, resource.TestCase{Steps: steps,
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"readiness": func() (tfprotov6.ProviderServer, error) {
				return listener{provider.NewServer("test", a.network), a}, nil
			},
		}})
}

// said returns the warnings and errors since the last call. The harness itself shows no warning.
func (a *acceptance) said() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	text := strings.Join(a.diagnostics, "\n")
	a.diagnostics = nil
	return text
}

func (a *acceptance) note(diagnostics []*tfprotov6.Diagnostic) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, d := range diagnostics {
		a.diagnostics = append(a.diagnostics, d.Summary+". "+d.Detail)
	}
}

type listener struct {
	tfprotov6.ProviderServer
	*acceptance
}

func (l listener) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	resp, err := l.ProviderServer.ApplyResourceChange(ctx, req)
	l.note(resp.Diagnostics)
	return resp, err
}

func (l listener) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resp, err := l.ProviderServer.ReadResource(ctx, req)
	l.note(resp.Diagnostics)
	return resp, err
}

// block writes a block from arguments that "; " separates.
func block(name, arguments string) string {
	return name + " {\n" + strings.ReplaceAll(arguments, "; ", "\n") + "\n}\n"
}

// unknownBlock is for wantRefusals: a dynamic block whose count is not known yet.
func unknownBlock(name, arguments string) string {
	return block(`dynamic "`+name+`"`, "for_each = UNKNOWN; "+block("content", arguments))
}

// providerBlock trusts the simulator's root, and adds the settings.
func providerBlock(settings string) string {
	return fmt.Sprintf("provider \"readiness\" {\n  ca_file = %q\n  %s\n}\n", testenv.RootFile, settings)
}

func withToken() string { return providerBlock(fmt.Sprintf("databricks { token = %q }", sim.Token)) }

func azureSettings(entra *sim.Entra, more string) string {
	return fmt.Sprintf(`azure {
  tenant_id = %q
  client_id = %q
  active_directory_authority_host = %q
  disable_instance_discovery = true
  %s
}`, sim.TenantID, sim.ClientID, entra.URL, more)
}

var bySecret = fmt.Sprintf("client_secret = %q\n", sim.ClientSecret)

// says matches an error that has the parts in order, however Terraform wrapped it.
func says(parts ...string) *regexp.Regexp {
	for i, part := range parts {
		parts[i] = strings.Join(strings.Fields(regexp.QuoteMeta(part)), `\s+`)
	}
	return regexp.MustCompile("(?s)" + strings.Join(parts, ".*"))
}

func plans(address string, action plancheck.ResourceActionType, more ...plancheck.PlanCheck) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: append(more, plancheck.ExpectResourceAction(address, action))}
}

// then runs assertions on the attributes of a resource after a step.
func then(address string, assert func(attributes map[string]string)) resource.TestCheckFunc {
	return func(state *terraform.State) error {
		instance, found := state.RootModule().Resources[address]
		if !found {
			return fmt.Errorf("%s is not in state", address)
		}
		assert(instance.Primary.Attributes)
		return nil
	}
}

// refusal is a body that validate must refuse, with the attribute that it blames and words of its advice.
type refusal struct{ body, attribute, advice string }

// wantRefusals validates all the bodies in one run of the built provider. One with no advice must be accepted.
func wantRefusals(t *testing.T, resourceType string, cases []refusal) {
	t.Parallel()
	project := testenv.NewProject(t, `resource "terraform_data" "later" {}`)
	for i, c := range cases {
		body := strings.ReplaceAll(c.body, "UNKNOWN", "terraform_data.later.output")
		project.Write(fmt.Sprint(i, ".tf"), fmt.Sprintf("resource %q \"case%d\" {\n%s\n}\n", resourceType, i,
			strings.ReplaceAll(body, "; ", "\n")))
	}
	var result struct {
		Diagnostics []struct {
			Summary, Detail string
			Range           struct{ Filename string }
		}
	}
	output := project.Fail("validate", "-json")
	testenv.NoError(t, json.Unmarshal([]byte(output), &result))
	said := map[string]string{}
	for _, d := range result.Diagnostics {
		said[d.Range.Filename] += d.Summary + ": " + d.Detail + "\n"
	}
	for i, c := range cases {
		got := said[fmt.Sprint(i, ".tf")]
		if !strings.Contains(got, c.attribute) || !strings.Contains(got, c.advice) ||
			strings.Count(got, "\n") != min(len(c.advice), 1) {
			t.Errorf("%s\ngave:  %s\nwant: %s ... %s", c.body, got, c.attribute, c.advice)
		}
	}
}

// interrupt presses Ctrl-C on an apply once the moment has come, and returns its output and how long it took to end.
func interrupt(t *testing.T, project *testenv.Project, moment func() bool) (string, time.Duration) {
	t.Helper()
	cmd, output := project.Command("apply")
	testenv.NoError(t, cmd.Start())
	testenv.Eventually(t, "the moment to interrupt", moment)
	pressed := time.Now()
	testenv.NoError(t, cmd.Process.Signal(os.Interrupt))
	if cmd.Wait() == nil {
		t.Errorf("an interrupted apply succeeded:\n%s", output)
	}
	return output.String(), time.Since(pressed)
}

var timeIsMirrored sync.Once

func mirrorTime(t *testing.T) {
	t.Helper()
	binary := testenv.Tool(t, "terraform-provider-time")
	timeIsMirrored.Do(func() { testenv.NoError(t, testenv.Mirror("hashicorp", "time", binary)) })
}
