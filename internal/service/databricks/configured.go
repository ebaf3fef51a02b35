package databricks

import "errors"

var errNoCredentials = errors.New("No Databricks credentials were found.") //nolint:staticcheck,revive // It opens a message of whole sentences.

// HasCredentials says whether any Databricks credential is configured for a target; when unsure, it says so too.
// If none is, usesAzure says that sign-in falls to the Azure credential. It makes no request and runs no program.
func HasCredentials(block Settings, target Target) (found, usesAzure bool) {
	if target.Anonymous {
		return true, false
	}
	choice, err := chooseSignIn(block, target)
	if err == nil && choice.kind == byEntra && choice.standby == "" {
		return false, true
	}
	// A host that is not known yet may turn out to be the one that a withheld token belongs to.
	return !errors.Is(err, errNoCredentials) || (target.Host == Host{} && choice.withheld != ""), false
}
