package auth

import (
	"errors"

	"terraform-provider-readiness/internal/service/databricks"
)

//nolint:staticcheck,revive // It opens a message of whole sentences.
var errNoCredentials = errors.New("No Databricks credentials were found.")

// HasCredentials says whether any Databricks credential is configured for a target; when unsure, it says so too.
// If none is, usesAzure says that sign-in falls to the Azure credential. It makes no request and runs no program.
func HasCredentials(block Settings, target databricks.Target) (found, usesAzure bool) {
	if target.Anonymous {
		return true, false
	}
	choice, err := chooseSignIn(block, target)
	if choice.azure["client_secret"]+choice.azure["use_msi"] != "" && (target.OnAzure() || target.Host == databricks.Host{}) {
		return true, false
	}
	if err == nil && choice.kind == byEntra && choice.fallback == "" {
		return false, true
	}
	// A host that is not known yet may turn out to be the one that a withheld token belongs to.
	return !errors.Is(err, errNoCredentials) || (target.Host == databricks.Host{} && choice.withheld != ""), false
}
