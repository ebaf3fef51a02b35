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
	// madeUp marks a name that only stands for a wildcard.
	madeUp bool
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

// chooseActions takes a role's data actions if it has any, or else its actions, but none that a condition restricts.
// It prefers those that another role of the same principal is least likely to grant, and real names to made-up ones.
func chooseActions(permissions []permission, restricted []string) (common []roleAction) {
	for _, data := range []bool{true, false} {
		for _, derive := range []derivation{instances, madeUpInstances} {
			chosen := candidates(permissions, restricted, data, derive)
			// "*/read" is a role's own pattern, though its sample is a common action.
			if len(chosen) > 0 && (!coveredBy(commonActions, chosen[0].ID) || !chosen[0].madeUp && grantsAllReads(permissions)) {
				return slices.DeleteFunc(chosen, func(a roleAction) bool { return a.madeUp && coveredBy(commonActions, a.ID) })
			}
			if len(common) == 0 {
				common = chosen
			}
		}
	}
	return common
}

// A derivation lists single actions that a pattern grants.
type derivation func(pattern string, excluded []string, data bool) []roleAction

func candidates(permissions []permission, restricted []string, data bool, derive derivation) (chosen []roleAction) {
	for _, p := range permissions {
		granted, excluded := p.Actions, p.NotActions
		if data {
			granted, excluded = p.DataActions, p.NotDataActions
		}
		excluded = withEmptyStars(slices.Concat(excluded, restricted, restrictedBy(p.Condition)))
		for _, pattern := range granted {
			for _, action := range derive(pattern, excluded, data) {
				chosen = withAction(chosen, action)
			}
		}
	}
	slices.SortStableFunc(chosen, func(a, b roleAction) int { return cmp.Compare(a.commonness(), b.commonness()) })
	return chosen[:min(len(chosen), maxActions)]
}

// withEmptyStars adds "a/b" for "a/*/b", which covers it in Azure.
func withEmptyStars(patterns []string) []string {
	all := slices.Clone(patterns)
	for _, pattern := range patterns {
		if strings.Contains(pattern, "/*/") {
			all = append(all, strings.ReplaceAll(pattern, "/*/", "/"))
		}
	}
	return all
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

// grantedAmong keeps the names that the pattern grants. A built-in role has a name with a stray space, which may grant nothing.
func grantedAmong(names []string, pattern string, excluded []string, data bool) (actions []roleAction) {
	for _, name := range names {
		if !strings.ContainsAny(name, "* ") && coveredBy([]string{pattern}, name) && !coveredBy(excluded, name) {
			actions = append(actions, roleAction{ID: name, IsDataAction: data})
		}
	}
	return actions
}

// madeUpInstances puts a word in the place of each star. ARM matches names against patterns, and needs no real operation:
// AKS asks it about any custom resource.
func madeUpInstances(pattern string, excluded []string, data bool) []roleAction {
	name := strings.ReplaceAll(pattern, "*", "any")
	names := []string{name}
	if strings.HasSuffix(pattern, "*") {
		names = []string{name + "/write", name + "/read", name + "/action", name + "/delete"}
	}
	actions := grantedAmong(names, pattern, excluded, data)
	for i := range actions {
		actions[i].madeUp = name != pattern
	}
	return actions[:min(len(actions), 1)]
}

// instances derives names that are, or are likely to be, real operations.
func instances(pattern string, excluded []string, data bool) []roleAction {
	granted := func(names ...string) []roleAction { return grantedAmong(names, pattern, excluded, data) }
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
