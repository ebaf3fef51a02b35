package access

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// maxActions bounds how many of a role's actions are asked about. They share one request.
const maxActions = 8

// roleAction is an action as checkAccess takes it.
type roleAction struct {
	ID           string `json:"Id"`
	IsDataAction bool
}

// permission is one block of a role's definition.
type permission struct {
	Actions, NotActions, DataActions, NotDataActions []string
	Condition                                        string
}

// Real operations that stand for a wildcard which covers them. The first ones tell Owner, Contributor and Reader apart.
var (
	sampleActions = []string{
		"Microsoft.Authorization/roleAssignments/write",
		"Microsoft.Resources/subscriptions/resourceGroups/write",
		"Microsoft.Resources/subscriptions/resourceGroups/read",
		"Microsoft.Network/virtualNetworks/subnets/join/action",
	}
	sampleDataActions = []string{
		"Microsoft.Storage/storageAccounts/blobServices/containers/blobs/write",
		"Microsoft.Storage/storageAccounts/blobServices/containers/blobs/runAsSuperUser/action",
		"Microsoft.KeyVault/vaults/secrets/setSecret/action",
		"Microsoft.KeyVault/vaults/secrets/getSecret/action",
		"Microsoft.KeyVault/vaults/keys/create/action",
		"Microsoft.KeyVault/vaults/keys/read",
		"Microsoft.KeyVault/vaults/certificates/create/action",
		"Microsoft.KeyVault/vaults/certificates/read",
		"Microsoft.AppConfiguration/configurationStores/keyValues/write",
		"Microsoft.AppConfiguration/configurationStores/keyValues/read",
		"Microsoft.ServiceBus/namespaces/messages/send/action",
		"Microsoft.ServiceBus/namespaces/messages/receive/action",
		"Microsoft.EventHub/namespaces/messages/send/action",
		"Microsoft.EventHub/namespaces/messages/receive/action",
		"Microsoft.CognitiveServices/accounts/OpenAI/deployments/chat/completions/action",
	}
	// Most built-in roles carry these beside their own actions.
	commonActions = []string{
		"Microsoft.Authorization/*/read", "Microsoft.Insights/alertRules/*", "Microsoft.Insights/diagnosticSettings/*",
		"Microsoft.ResourceHealth/*", "Microsoft.Resources/deployments/*", "Microsoft.Resources/*/read",
		"Microsoft.Support/*",
	}
)

// chooseActions takes a role's data actions if it has any, or else its actions. It prefers those that
// another role of the same principal is least likely to grant, and returns none rather than only ones that prove little.
func chooseActions(permissions []permission) (chosen []roleAction) {
	data := slices.ContainsFunc(permissions, func(p permission) bool { return len(p.DataActions) > 0 })
	hasOwn := false
	for _, p := range permissions {
		granted, excluded := p.Actions, p.NotActions
		if data {
			granted, excluded = p.DataActions, p.NotDataActions
		}
		for _, pattern := range granted {
			hasOwn = hasOwn || !coveredBy(commonActions, pattern)
			for _, name := range instances(pattern, excluded, data) {
				chosen = withAction(chosen, roleAction{ID: name, IsDataAction: data})
			}
		}
	}
	slices.SortStableFunc(chosen, func(a, b roleAction) int { return cmp.Compare(a.commonness(), b.commonness()) })
	// "*/read" is a role's own pattern, though its sample is a common action.
	if hasOwn && len(chosen) > 0 && coveredBy(commonActions, chosen[0].ID) && !grantsAllReads(permissions) {
		return nil
	}
	return chosen[:min(len(chosen), maxActions)]
}

func grantsAllReads(permissions []permission) bool {
	return slices.ContainsFunc(permissions, func(p permission) bool { return coveredBy(p.Actions, "*/read") })
}

func (a roleAction) commonness() int {
	switch {
	case coveredBy(commonActions, a.ID):
		return 2
	case strings.HasSuffix(strings.ToLower(a.ID), "/read"):
		return 1
	}
	return 0
}

// instances lists single actions that a pattern grants.
func instances(pattern string, excluded []string, data bool) []string {
	granted := func(names ...string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return strings.Contains(name, "*") || !coveredBy([]string{pattern}, name) || coveredBy(excluded, name)
		})
	}
	samples := sampleActions
	if data {
		samples = sampleDataActions
	}
	if known := granted(append([]string{pattern}, samples...)...); len(known) > 0 {
		return known
	}
	switch parent, _, _ := strings.Cut(pattern, "/*"); {
	case strings.Contains(parent, "/"):
		return granted(parent+"/write", parent+"/read")
	case data:
		return nil
	default:
		return granted(parent+"/register/action", parent+"/operations/read")
	}
}

// coveredBy matches as Azure does: in any letter case, and with a star that crosses slashes.
func coveredBy(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, err := regexp.MatchString("(?i)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", name)
		return err == nil && matched
	})
}

func withAction(actions []roleAction, action roleAction) []roleAction {
	if slices.ContainsFunc(actions, func(a roleAction) bool {
		return a.IsDataAction == action.IsDataAction && strings.EqualFold(a.ID, action.ID)
	}) {
		return actions
	}
	return append(actions, action)
}
