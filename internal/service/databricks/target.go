package databricks

import "terraform-provider-readiness/internal/httpcall"

// Target is a workspace or account, and how one gate approaches it.
type Target struct {
	Host            Host
	AzureResourceID string
	AccountID       string
	Anonymous       bool
	// Token wins over the provider's credentials.
	Token string
	// PrivateRanges, if set, must hold every address of the host before it is sent anything.
	PrivateRanges httpcall.Ranges

	// IsAccount says that the account API is meant, which a host of both kinds does not show.
	IsAccount bool
	// Workspace is set on the target for the account behind a workspace.
	Workspace *Target
}

// Account is the target for the account API behind this workspace.
func (t Target) Account(host Host, id string) Target {
	account := Target{Host: host, AccountID: id, IsAccount: true, Workspace: &t}
	if host.origin == t.Host.origin {
		account.PrivateRanges = t.PrivateRanges
	}
	return account
}

// ForAccount says that the account API is meant, or that the host serves no other.
func (t Target) ForAccount() bool { return t.IsAccount || t.Host.IsAccount() }

// Guard returns a client that reaches the host only at addresses within PrivateRanges, if there are any.
func (t Target) Guard(client httpcall.Client) httpcall.Client {
	client.AddressGuard = httpcall.AddressGuard{Host: t.Host.origin.Hostname(), Ranges: t.PrivateRanges}
	return client
}

// OnAzure goes by the host's name, the resource id, or the workspace that the account is behind.
func (t Target) OnAzure() bool {
	return t.Host.IsAzure() || t.AzureResourceID != "" || (t.Workspace != nil && t.Workspace.OnAzure())
}
