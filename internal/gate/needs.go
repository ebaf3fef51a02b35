package gate

import (
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/databricks"
	dbauth "terraform-provider-readiness/internal/service/databricks/auth"
)

// Needs is the credentials that a gate takes from the provider. AWS is not among them: its last source is the machine's own role,
// which only a request can find.
type Needs struct {
	Azure bool
	// Databricks holds a zero Host for one that is not known yet.
	Databricks []databricks.Target
}

// MissingCredentials warns, with no request, if a gate has no credentials of any kind. Its wait would show that only
// after the workspace has been built.
func (c *Config) MissingCredentials(e *Environment) []Message {
	var needs Needs
	if spec, ok := c.Spec.(CredentialUser); ok {
		needs = spec.Needs()
	}
	if e == nil || e.settings.root.HasUnknown() || c.skippedBy() != "" || (!needs.Azure && len(needs.Databricks) == 0) {
		return nil
	}
	const azureAdvice = "set ARM_CLIENT_ID and ARM_TENANT_ID with a secret, a certificate or ARM_USE_OIDC, " +
		"or install the Azure CLI and run az login"
	hasAzure := auth.HasCredentials(e.settings.forAzure())
	var warnings []message.Warning
	if needs.Azure && !hasAzure {
		warnings = append(warnings, message.Warning{Summary: "No Azure credentials are configured",
			Detail: "This gate's wait will fail. To sign in, " + azureAdvice + "."})
	}
	for _, target := range needs.Databricks {
		found, usesAzure := dbauth.HasCredentials(e.settings.forDatabricks(), target)
		if mayBeOnAzure := usesAzure || target.Host == (databricks.Host{}); (found && !usesAzure) || (mayBeOnAzure && hasAzure) {
			continue
		}
		warnings = append(warnings, message.Warning{Summary: "No Databricks credentials are configured",
			Detail: "This gate's wait will fail. Set DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET, a profile, " +
				"or ${provider.databricks}. On Azure you can also " + azureAdvice + "."})
	}
	return e.Warnings(warnings...)
}
