// Package auth chooses the credentials for a Databricks workspace or account, and opens a session that signs with them.
package auth

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"unicode"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	azureauth "terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/usertext"
)

// Access is what the provider block gives to every session.
type Access struct {
	Client   httpcall.Client
	Settings Settings
	// Azure is called only for an Azure workspace with no Databricks credentials.
	Azure func() (*azureauth.Credential, error)
	// Shared, if set, is what this session has in common with the provider's others.
	Shared *Shared
}

// Open chooses the credentials for a target. It makes no request.
func (a Access) Open(target databricks.Target) (*databricks.Session, error) {
	if a.Shared == nil {
		a.Shared = &Shared{}
	}
	if target.Anonymous {
		return databricks.NewSession(a.Client, target, databricks.Credentials{}, &a.Shared.quotas), nil
	}
	if err := target.Host.RequireConfidential(); err != nil {
		return nil, err
	}
	choice, err := chooseSignIn(a.Settings, target)
	if err != nil {
		return nil, err
	}
	for _, setting := range KnownSettings {
		if setting.Secret {
			a.Client.Secrets.Add(choice.settings[setting.Name])
		}
	}
	if target.IsAccount {
		if target.AccountID = cmp.Or(target.AccountID, choice.settings["account_id"]); target.AccountID == "" {
			return nil, message.Errorf("there is no account id. " +
				"Set ${account_id}, ${provider.databricks.account_id} or DATABRICKS_ACCOUNT_ID")
		}
	}
	if !target.ForAccount() {
		target.AzureResourceID = cmp.Or(target.AzureResourceID, choice.settings["azure_workspace_resource_id"])
	}

	signer, err := a.signer(target, choice)
	if err != nil {
		return nil, err
	}
	credentials := databricks.Credentials{Signer: signer, WorkspaceID: choice.workspaceID, Withheld: choice.warning()}
	return databricks.NewSession(a.Client, target, credentials, &a.Shared.quotas), nil
}

func (a Access) signer(target databricks.Target, choice signInChoice) (databricks.Signer, error) {
	switch choice.kind {
	case "pat":
		if strings.ContainsFunc(choice.settings["token"], unicode.IsControl) {
			return nil, errors.New("the token holds a line break or another control character")
		}
		return fixedToken(choice.settings["token"]), nil
	case byEntra:
		credential, err := a.azureCredential(target.Host, choice.azure)
		if err != nil {
			return nil, err
		}
		entra := &entraSigner{credential: credential, target: target, client: target.Guard(a.Client)}
		if choice.fallback != "" {
			choice.kind = choice.fallback
			entra.fallback = a.Shared.signer(a.Client, target, choice)
		}
		return entra, nil
	case "google-credentials":
		key, err := readGoogleKey(choice.settings["google_credentials"])
		if err != nil {
			return nil, err
		}
		a.Client.Secrets.Add(key)
		choice.settings["google_credentials"] = key
		return a.Shared.signer(a.Client, target, choice), nil
	default:
		return a.Shared.signer(a.Client, target, choice), nil
	}
}

// readGoogleKey returns the key's JSON. The SDK could read the file, but the key in it must be masked in errors.
func readGoogleKey(given string) (string, error) {
	if given == "" || strings.HasPrefix(given, "{") {
		return given, nil
	}
	key, err := usertext.Read(given)
	if failure, is := errors.AsType[*fs.PathError](err); is {
		err = failure.Err // What was taken for a path may be the key.
	}
	if err == nil && !json.Valid([]byte(key)) {
		err = errors.New("the file is not JSON")
	}
	if err != nil {
		return "", message.Errorf("${provider.databricks.google_credentials} or GOOGLE_CREDENTIALS is neither JSON "+
			"nor the path of a key: %v", err)
	}
	return key, nil
}
