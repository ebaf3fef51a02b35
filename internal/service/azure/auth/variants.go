package auth

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
)

// InCloud returns the credential for a cloud that a host name implies. A cloud that the user chose wins.
func (c *Credential) InCloud(environment string) (*Credential, error) {
	name, err := ParseEnvironment(environment)
	if err != nil {
		return nil, err
	}
	if name == c.Cloud.Name || c.settings.hasAny("environment", metadataHost, "active_directory_authority_host",
		"resource_manager_endpoint", "resource_manager_audience") {
		return c, nil
	}
	return c.variant(name, Settings{"environment": name})
}

// With returns the credential in which these settings win. A secret or use_msi among them also decides the method.
func (c *Credential) With(given Settings) (*Credential, error) {
	if len(given) == 0 {
		return c, nil
	}
	changes := Settings{}
	if given.hasAny("client_secret", "use_msi") {
		for _, other := range []string{"use_oidc", "use_aks_workload_identity", "client_secret", "client_secret_file_path",
			"client_certificate", "client_certificate_path"} {
			changes[other] = ""
		}
	}
	maps.Copy(changes, given)
	if given["client_id"] != "" {
		changes[cliFirst] = "false"
	}
	return c.variant(fmt.Sprintf("%q", given), changes)
}

// NamesApplication says that there are both a tenant and a client id.
func (c *Credential) NamesApplication() bool {
	return c.settings["tenant_id"] != "" && c.settings.hasAny("client_id", "client_id_file_path")
}

// NeedsTenant says that the Azure CLI signs in, and that only its default account would decide the tenant.
func (c *Credential) NeedsTenant() bool {
	kind, _ := c.settings.authMethod()
	return kind == byCLI && c.settings["tenant_id"] == "" && cliInstalled()
}

// ForTarget returns the credential that asks the Azure CLI for a target's tenant and subscription. Either may be empty.
func (c *Credential) ForTarget(tenant, subscription string) (*Credential, error) {
	if tenant+subscription == "" {
		return c, nil
	}
	return c.With(Settings{targetTenant: tenant, targetSubscription: subscription})
}

// WithGitHubOIDC returns a credential that uses GitHub Actions' token without use_oidc, as the Databricks provider does.
// A login of the Azure CLI comes first, unless With named the application.
// It returns c if another method is configured, or outside GitHub Actions.
func (c *Credential) WithGitHubOIDC() (*Credential, error) {
	s := c.settings
	address, token := os.Getenv("ACTIONS_ID_TOKEN_REQUEST_URL"), os.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN")
	if kind, err := s.authMethod(); (err == nil && kind != byCLI) ||
		address == "" || token == "" || !c.NamesApplication() {
		return c, nil
	}
	return c.variant("github", Settings{
		"use_oidc": "true", "oidc_request_url": address, "oidc_request_token": token,
		"oidc_token": "", "oidc_token_file_path": "", "ado_pipeline_service_connection_id": "",
		cliFirst: cmp.Or(s[cliFirst], "true"),
	})
}

// variant returns the one credential with these changes, so that its callers share tokens.
func (c *Credential) variant(key string, changes Settings) (*Credential, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.variants[key] == nil {
		settings := maps.Clone(c.settings)
		maps.Copy(settings, changes)
		made, err := newCredential(c.client, settings)
		if err != nil {
			return nil, err
		}
		c.variants[key] = made
	}
	return c.variants[key], nil
}

// HasCredentials is false only if a sign-in would surely find nothing to use. It makes no request and runs no program.
func HasCredentials(configured Settings) bool {
	settings, err := configured.withEnvironment()
	if err != nil {
		return true
	}
	kind, err := settings.authMethod()
	return err == nil && (kind != byCLI || cliInstalled())
}

func cliInstalled() bool {
	_, err := exec.LookPath("az")
	return err == nil
}
