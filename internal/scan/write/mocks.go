package write

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

const (
	sampleUUID  = "00000000-0000-0000-0000-000000000001"
	sampleGroup = "/subscriptions/" + sampleUUID + "/resourceGroups/mock"
)

// samples are values that a gate accepts in the place of a mock's random text, by TYPE.ATTRIBUTE or by attribute.
var samples = map[string]string{
	"azurerm_role_assignment.id":      sampleGroup + "/providers/Microsoft.Authorization/roleAssignments/" + sampleUUID,
	"azurerm_subnet.id":               sampleGroup + "/providers/Microsoft.Network/virtualNetworks/mock/subnets/mock",
	"azurerm_key_vault.id":            sampleGroup + "/providers/Microsoft.KeyVault/vaults/mock",
	"azurerm_storage_account.id":      sampleGroup + "/providers/Microsoft.Storage/storageAccounts/mock",
	"azurerm_databricks_workspace.id": sampleGroup + "/providers/Microsoft.Databricks/workspaces/mock",
	"aws_iam_role.arn":                "arn:aws:iam::123456789012:role/mock",
	"aws_subnet.id":                   "subnet-0123456789abcdef0",
	"aws_vpc.id":                      "vpc-0123456789abcdef0",
	"vault_uri":                       "https://mock.vault.azure.net/",
	"hsm_uri":                         "https://mock.managedhsm.azure.net/",
	"primary_blob_endpoint":           "https://mock.blob.core.windows.net/",
	"primary_dfs_endpoint":            "https://mock.dfs.core.windows.net/",
	"primary_queue_endpoint":          "https://mock.queue.core.windows.net/",
	"primary_table_endpoint":          "https://mock.table.core.windows.net/",
	"endpoint":                        "https://mock.example.com",
	"workspace_url":                   "mock.example.com",
}

func sampleOf(resourceType, attribute string) string {
	if sample := samples[resourceType+"."+attribute]; sample != "" {
		return sample
	}
	if attribute == "id" && strings.HasPrefix(resourceType, "az") && !strings.HasPrefix(resourceType, "azuread_") {
		return sampleGroup + "/providers/Microsoft.Mock/mocks/mock"
	}
	return samples[attribute]
}

// readTests returns the text of the folder's test files.
func readTests(dir string) string {
	var texts strings.Builder
	for _, dir := range []string{dir, filepath.Join(dir, "tests")} {
		entries, _ := os.ReadDir(dir) // Most modules have no tests.
		for _, entry := range entries {
			if name := entry.Name(); entry.Type().IsRegular() &&
				(strings.Contains(name, ".tftest.") || strings.Contains(name, ".tofutest.")) {
				text, _ := os.ReadFile(filepath.Join(dir, name))
				texts.WriteString(string(text) + "\n")
			}
		}
	}
	return texts.String()
}

// mocks gathers the defaults that mocked resources need, by the head of their block and then by attribute.
type mocks struct {
	seen     map[object]bool
	defaults map[string]map[string]string
}

// follow looks through locals, variables and outputs for the resources whose values a gate reads.
func (s *mocks) follow(mod *module.Module, references []module.Reference) {
	for _, r := range references {
		n := mod.Index().Node(r.Address)
		attribute := resultOf(r)
		at := object{mod, r.Address + " " + attribute}
		if n == nil || s.seen[at] {
			continue
		}
		s.seen[at] = true
		switch n.Type {
		case "locals":
			s.follow(mod, n.References())
		case "variable":
			for _, call := range mod.Calls {
				s.follow(call.File.Module, module.References(call.Attribute(n.Labels[0])))
			}
		case "module":
			if child := childOf(n.Block); child != nil && child.Index().Node("output."+attribute) != nil {
				s.follow(child, module.References(child.Index().Node("output."+attribute).Attribute("value")))
			}
		case "resource", "data":
			if given := n.Attribute(attribute); given != nil {
				s.follow(mod, module.References(given))
			} else {
				s.note(n, attribute)
			}
		}
	}
}

func resultOf(r module.Reference) string {
	if r.Attribute == "" && len(r.Steps) > 1 {
		return r.Steps[1]
	}
	return r.Attribute
}

func (s *mocks) note(n *module.Node, attribute string) {
	if attribute == "" {
		attribute = "id" // A loop over the instances most often reads that.
	}
	if sample := sampleOf(n.Labels[0], attribute); sample != "" {
		head := "mock_" + n.Type + " " + quoted(n.Labels[0])
		if s.defaults[head] == nil {
			s.defaults[head] = map[string]string{}
		}
		s.defaults[head][attribute] = sample
	}
}

// testWarnings tells each module with tests that would run the new gates what those tests need.
func (known targets) testWarnings(changes []change) (warnings []string) {
	var tested []*module.Module
	needs, above := map[*module.Module]*mocks{}, map[*module.Module][]*module.Module{}
	for _, c := range changes {
		own := c.Block.File.Module
		if above[own] == nil {
			above[own] = closure(own, callersOf)
		}
		for _, mod := range above[own] {
			if known.testsOf(mod) == "" {
				continue
			}
			if needs[mod] == nil {
				tested = append(tested, mod)
				needs[mod] = &mocks{seen: map[object]bool{}, defaults: map[string]map[string]string{}}
			}
			needs[mod].followGate(c)
		}
	}
	for _, mod := range tested {
		warnings = append(warnings, needs[mod].warning(known.of(mod), above[mod] != nil))
	}
	return warnings
}

func (s *mocks) followGate(c change) {
	if body, err := parse(c.Proposal.Body+"\n", "the gate"); err == nil {
		s.follow(c.Block.File.Module, module.Plain(module.ReferencesIn(body)))
	}
	for _, input := range c.Proposal.Inputs {
		for call, text := range input.Values {
			if body, err := parse("value = "+text+"\n", "the value"); err == nil {
				s.follow(call.File.Module, module.Plain(module.ReferencesIn(body)))
			}
		}
	}
}

func (s *mocks) warning(m *target, hasGate bool) string {
	text := "The tests of the module in " + m.Dir + " would run the new gates. "
	if !hasGate && m.sources["readiness"] == "" {
		text += "A mock needs readiness = { source = \"" + providerSource + "\" } in that module's required_providers. "
	}
	if m.sources["time"] == "" && strings.Contains(m.tests, `provider "time"`) {
		text += "If no sleep is left, remove their block for the provider time, which would be unknown. "
	}
	text += "Add this to each test file that mocks a cloud's provider:"
	code := "mock_provider \"readiness\" {}\n"
	if len(s.defaults) > 0 {
		code += "\n# A gate refuses a mock's random text. These go inside the mock_provider of their cloud.\n"
	}
	for _, head := range slices.Sorted(maps.Keys(s.defaults)) {
		code += head + " {\ndefaults = {\n"
		for _, attribute := range slices.Sorted(maps.Keys(s.defaults[head])) {
			code += attribute + " = " + quoted(s.defaults[head][attribute]) + "\n"
		}
		code += "}\n}\n"
	}
	return text + asCode(format(code))
}
