package provider_test

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/all"
	"terraform-provider-readiness/internal/provider"
	"terraform-provider-readiness/internal/service/azure/auth"
	dbauth "terraform-provider-readiness/internal/service/databricks/auth"
	"terraform-provider-readiness/internal/testenv"
)

func servedSchemas(t *testing.T) *tfprotov6.GetProviderSchemaResponse {
	t.Helper()
	schemas, err := provider.NewServer("test", testenv.Network()).GetProviderSchema(t.Context(),
		&tfprotov6.GetProviderSchemaRequest{})
	testenv.NoError(t, err)
	return schemas
}

// descriptionsIn has that of each attribute and nested block, by its dotted path.
func descriptionsIn(prefix string, block *tfprotov6.SchemaBlock) map[string]string {
	texts := map[string]string{}
	for _, a := range block.Attributes {
		texts[prefix+a.Name] = a.Description
	}
	for _, nested := range block.BlockTypes {
		texts[prefix+nested.TypeName] = nested.Block.Description
		maps.Copy(texts, descriptionsIn(prefix+nested.TypeName+".", nested.Block))
	}
	return texts
}

func TestActionsAndEphemeralGatesDescribeNothingThatOnlyAResourceHas(t *testing.T) {
	schemas := servedSchemas(t)
	ofResources := regexp.MustCompile(`(?i)\b(in state|save[ds]|diff|update|move|destroy|later change|then fixed|(un)?known at plan|replaced)\b`)
	check := func(form, name string, block *tfprotov6.SchemaBlock) {
		own, resource := descriptionsIn("", block), descriptionsIn("", schemas.ResourceSchemas[name].Block)
		delete(resource, "ready") // It is also a verdict.
		for path, text := range own {
			if word := ofResources.FindString(text); word != "" {
				t.Errorf("%s %s: %s says %q", form, name, path, word)
			}
			for other := range resource {
				_, beside := own[path[:strings.LastIndex(path, ".")+1]+other]
				if _, has := own[other]; !has && !beside && strings.Contains(text, "`"+other+"`") {
					t.Errorf("%s %s: %s names %s, which only the resource has", form, name, path, other)
				}
			}
		}
	}
	for name, action := range schemas.ActionSchemas {
		check("action", name, action.Schema.Block)
	}
	for name, schema := range schemas.EphemeralResourceSchemas {
		check("ephemeral", name, schema.Block)
	}
}

// everyArgument gives them all, with false for each flag and POST for each text, so that whatever can write does.
func everyArgument(arguments []config.Argument) cty.Value {
	values := map[string]cty.Value{}
	for _, a := range arguments {
		switch {
		case a.Nesting == config.NestedBlocks:
			values[a.Name] = cty.ListVal([]cty.Value{everyArgument(a.Fields())})
		case a.Nesting != config.NotNested:
			values[a.Name] = everyArgument(a.Fields())
		case a.Type == cty.Bool:
			values[a.Name] = cty.False
		case a.Type == cty.String:
			values[a.Name] = cty.StringVal("POST")
		case a.Type.Equals(cty.List(cty.String)):
			values[a.Name] = cty.ListVal([]cty.Value{cty.StringVal("POST")})
		}
	}
	return cty.ObjectVal(values)
}

func TestEphemeralGatesDescribeWhatTheyRefuse(t *testing.T) {
	schemas := servedSchemas(t)
	refused := 0
	for _, definition := range all.Definitions {
		if !definition.HasEphemeral {
			continue
		}
		texts := descriptionsIn("", schemas.EphemeralResourceSchemas[definition.Type()].Block)
		for _, argument := range definition.Read(everyArgument(definition.Arguments(gate.AsEphemeral)), gate.AsEphemeral).Writes() {
			testenv.Contains(t, texts[strings.ReplaceAll(argument.Path().String(), "[0]", "")], "refuse")
			refused++
		}
	}
	testenv.Equal(t, refused, 3)
}

func TestEachSignInSettingNamesItsVariablesOrFollowsItsBlocksRule(t *testing.T) {
	texts := descriptionsIn("", servedSchemas(t).Provider.Block)
	check := func(block, prefix, name string, variables []string) {
		testenv.Contains(t, texts[block], prefix+"CLIENT_ID")
		told := []string{prefix + strings.ToUpper(name)}
		if _, list, found := strings.Cut(texts[block+"."+name], " Variable: "); found {
			told = regexp.MustCompile(`\w+`).FindAllString(list, -1)
		}
		testenv.Equal(t, strings.Join(told, " "), strings.Join(variables, " "))
	}
	for _, setting := range dbauth.KnownSettings {
		if len(setting.Variables()) == 0 {
			testenv.Contains(t, texts["databricks."+setting.Name], "no variable")
			continue
		}
		check("databricks", "DATABRICKS_", setting.Name, setting.Variables())
	}
	for _, setting := range auth.KnownSettings {
		check("azure", "ARM_", setting.Name, setting.Variables())
	}
}
