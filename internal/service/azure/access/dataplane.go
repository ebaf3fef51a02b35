// Package access checks that an Azure role works: at the service itself for the caller, and at ARM for another principal.
package access

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// dataPlane asks a service itself, as the caller.
type dataPlane struct {
	azure.Caller
	// role names what would let the caller in.
	role string
	// refusesSilently marks a service whose answer to a missing role is a 403 with no body.
	refusesSilently bool
}

func newDataPlane(c *azure.Client, scope, role string, header http.Header) *dataPlane {
	return &dataPlane{Caller: azure.Caller{Client: c, Signer: c.Signer(scope), Header: header}, role: role}
}

func (d *dataPlane) ask(ctx context.Context, method string, target *url.URL) azure.Response {
	got := d.Do(ctx, method, target, nil)
	switch unexplained := azure.IsUnexplained(got.Reply); {
	case azure.CauseOf(got.Reply) == azure.MissingRole,
		unexplained && d.refusesSilently && got.Empty() && azure.HasRequestID(got.Reply):
		got.Problem.Hint = message.Format("The caller has no role that allows this, such as %s. "+
			"A new assignment can take 15 minutes to work. "+
			"Check that its principal is the one that runs this gate, and that its scope covers this resource.", d.role)
	case unexplained:
		got.Problem.Hint = message.Join(got.Problem.Hint, message.Format("This check needs a role such as %s.", d.role))
	}
	return got
}

func withPath(base *url.URL, path, query string) *url.URL {
	target := *base
	target.Path, target.RawQuery = base.Path+path, query
	return &target
}

// VaultObject is a kind of thing in a vault.
type VaultObject struct{ notFoundCode, role string }

// VaultObjects holds them by their name in the API's paths.
var VaultObjects = map[string]VaultObject{
	"secrets":      {"SecretNotFound", "Key Vault Secrets Officer"},
	"keys":         {"KeyNotFound", "Key Vault Crypto Officer"},
	"certificates": {"CertificateNotFound", "Key Vault Certificates Officer"},
}

// KeyVault is the probe that passes when the vault lets the caller get one of VaultObjects.
// It asks for a name that does not exist,
// so it reads no secret. A list would prove less: it needs only Key Vault Reader.
func KeyVault(c *azure.Client, vault *url.URL, objects string) wait.Probe {
	kind := VaultObjects[objects]
	service := newDataPlane(c, vaultScope(c.Cloud, vault), kind.role+", or an access policy with Get", nil)
	return func(ctx context.Context) wait.Observation {
		switch got := service.ask(ctx, http.MethodGet,
			withPath(vault, "/"+objects+"/"+canary.AbsentName(), "api-version=7.4")); {
		case got.Problem == nil:
			return got.UnexpectedBody()
		case got.Status != http.StatusNotFound:
			return *got.Problem
		case azure.ReadError(got.Reply).Has(kind.notFoundCode):
			// with no evidence, or a rule for 404 would take the pass for an error
			return wait.Observation{Verdict: wait.Ready}
		default:
			got.Problem.Hint = message.Format("This is not the vault's own %s. "+
				"Check the URL, and any proxy in front of it.", kind.notFoundCode)
			return *got.Problem
		}
	}
}

// AppConfiguration is the probe that passes when the store lets the caller read. Its filter matches no key.
func AppConfiguration(c *azure.Client, store *url.URL) wait.Probe {
	service := newDataPlane(c, appConfigurationScope(c.Cloud, store), "App Configuration Data Owner",
		http.Header{"Accept": {"application/vnd.microsoft.appconfig.kvset+json, application/problem+json"}})
	service.refusesSilently = true
	return func(ctx context.Context) wait.Observation {
		var page struct{ Items []json.RawMessage }
		got := service.ask(ctx, http.MethodGet, withPath(store, "/kv", "api-version=1.0&key="+canary.AbsentName()))
		return judgeListing(got, got.Decode(&page) == nil && page.Items != nil && len(page.Items) == 0)
	}
}

func judgeListing(got azure.Response, isListing bool) wait.Observation {
	switch {
	case got.Problem != nil:
		return *got.Problem
	case got.Status != http.StatusOK || !isListing || !azure.TopLevelError(got.Reply).IsEmpty():
		return got.UnexpectedBody()
	}
	return wait.Observation{Verdict: wait.Ready, Evidence: wait.Evidence{Status: got.Status}}
}
