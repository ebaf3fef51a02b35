package provider_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-readiness/internal/provider"
	"terraform-provider-readiness/internal/testenv"
)

// This test holds the promise that HCL which worked keeps working.

func describeAttributes(prefix string, attributes []*tfprotov6.SchemaAttribute) (lines []string) {
	for _, a := range attributes {
		line := prefix + "." + a.Name + " " + strings.ReplaceAll(fmt.Sprint(a.Type), "tftypes.", "")
		for _, flag := range []struct {
			set  bool
			name string
		}{{a.Required, "required"}, {a.Computed, "result"}, {a.Sensitive, "sensitive"}, {a.WriteOnly, "write-only"}} {
			if flag.set {
				line += " " + flag.name
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func describe(prefix string, block *tfprotov6.SchemaBlock) []string {
	lines := describeAttributes(prefix, block.Attributes)
	for _, nested := range block.BlockTypes {
		lines = append(lines, describe(prefix+"."+nested.TypeName+"{}", nested.Block)...)
	}
	return lines
}

func TestNoArgumentIsRemovedOrRetyped(t *testing.T) {
	schemas, err := provider.NewServer("test", testenv.Network()).GetProviderSchema(t.Context(),
		&tfprotov6.GetProviderSchemaRequest{})
	testenv.NoError(t, err)
	current := describe("provider", schemas.Provider.Block)
	for name, schema := range schemas.ResourceSchemas {
		current = append(current, describe(name, schema.Block)...)
	}
	for name, action := range schemas.ActionSchemas {
		current = append(current, describe("action."+name, action.Schema.Block)...)
	}
	for name, schema := range schemas.EphemeralResourceSchemas {
		current = append(current, describe("ephemeral."+name, schema.Block)...)
	}
	slices.Sort(current)

	const snapshot = "testdata/schema.txt"
	content, err := os.ReadFile(snapshot)
	testenv.NoError(t, err)
	for line := range strings.Lines(string(content)) {
		if !slices.Contains(current, strings.TrimSpace(line)) {
			t.Errorf("this was released, and has changed or gone: %s", line)
		}
	}
	if whole := strings.Join(current, "\n") + "\n"; !t.Failed() && whole != string(content) {
		if os.Getenv("READINESS_UPDATE") == "" {
			t.Fatal("the schema has grown; record that with READINESS_UPDATE=1")
		}
		testenv.NoError(t, os.WriteFile(snapshot, []byte(whole), 0o600))
	}
}
