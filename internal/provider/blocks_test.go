package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// misspell writes each nested block of the schema with a key that it lacks, and lists those keys.
// It fails for an object, in which Terraform would drop such a key.
func misspell(t *testing.T, path string, schema *tfprotov6.SchemaBlock) (body string, keys []string) {
	for _, a := range schema.Attributes {
		if a.NestedType != nil || strings.Contains(a.Type.String(), "Object") {
			t.Errorf("%s: %s is an object", path, a.Name)
		}
		if a.Required {
			body += a.Name + " = null\n"
		}
	}
	for _, nested := range schema.BlockTypes {
		key := path + "_" + nested.TypeName
		inner, innerKeys := misspell(t, key, nested.Block)
		body += block(nested.TypeName, inner+key+" = 1")
		keys = append(append(keys, key), innerKeys...)
	}
	return body, keys
}

func TestAMisspelledKeyIsRefusedInEveryBlock(t *testing.T) {
	t.Parallel()
	schemas := servedSchemas(t)
	refuses := func(config string, keys []string) {
		testenv.AtLeast(t, len(keys), 3)
		output := testenv.NewProject(t, config).Fail("validate", "-json")
		for _, key := range keys {
			testenv.Contains(t, output, `An argument named \"`+key+`\" is not expected here`)
		}
	}
	var config string
	var keys []string
	for name, schema := range schemas.ResourceSchemas {
		body, own := misspell(t, name, schema.Block)
		config, keys = config+block(fmt.Sprintf("resource %q \"this\"", name), body), append(keys, own...)
	}
	refuses(config, keys)

	body, keys := misspell(t, "provider", schemas.Provider.Block)
	refuses(block(`provider "readiness"`, body)+endpointGate(`tcp { address = "h.example.test:1" }`), keys)
}

func TestDynamicBlocksThatAreUnknownUntilTheApply(t *testing.T) {
	t.Parallel()
	server := testenv.Started(t, sim.NewServer(nil))
	server.Script("", sim.Times(1, sim.Text(200, `{"status":"starting"}`)), sim.Always(sim.Text(200, `{"status":"up"}`)))
	project := testenv.NewProject(t, providerBlock("databricks {}")+fmt.Sprintf(`
resource "terraform_data" "late" { input = { urls = [%q], none = [] } }
`, server.URL)+endpointGate(`
dynamic "http" {
  for_each = terraform_data.late.output.urls
  content {
    url        = http.value
    state_path = "status"
    dynamic "states" {
      for_each = terraform_data.late.output.urls
      content { ready = ["up"] }
    }
  }
}
dynamic "tcp" {
  for_each = terraform_data.late.output.none
  content { address = tcp.value }
}`))
	project.Run("apply")
	testenv.Equal(t, server.Count(""), 2)
	project.Run("plan", "-detailed-exitcode")
}
