package databricks

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	azureauth "terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/wait"
)

// Target is a workspace or account, and how one gate approaches it.
type Target struct {
	Host            Host
	AzureResourceID string
	AccountID       string
	Anonymous       bool
	// Token wins over the provider's credentials.
	Token string
	// MetastoreID, if set, is the one that the workspace must have.
	MetastoreID string
	// PrivateRanges, if set, must hold every address of the host before it is sent anything.
	PrivateRanges probe.Ranges

	// IsAccount says that the account API is meant, which a host of both kinds does not show.
	IsAccount bool
	// workspace is set on the target for the account behind a workspace.
	workspace *Target
}

// Account is the target for the account API behind this workspace.
func (t Target) Account(host Host, id string) Target {
	account := Target{Host: host, AccountID: id, IsAccount: true, workspace: &t}
	if host.origin == t.Host.origin {
		account.PrivateRanges = t.PrivateRanges
	}
	return account
}

func (t Target) isAccount() bool { return t.IsAccount || t.Host.IsAccount() }

func (t Target) onAzure() bool {
	return t.Host.isAzure() || t.AzureResourceID != "" || (t.workspace != nil && t.workspace.onAzure())
}

// Access is what the provider block gives to every session.
type Access struct {
	Client   probe.Client
	Settings Settings
	// Azure is called only for an Azure workspace with no Databricks credentials.
	Azure func() (*azureauth.Credential, error)
	// Shared, if set, is what this session has in common with the provider's others.
	Shared *Shared
}

// Session talks to one target for the length of one wait.
type Session struct {
	Target
	// Withheld is a warning that says which credential was passed over and why, if any was.
	Withheld message.Warning

	client probe.Client
	signer signer
	// routingID is the workspace id that goes with each request, if any does.
	routingID string
	scimPace  *rate.Limiter
	// scimCalls stays under the number at which SCIM starts to throttle.
	scimCalls *semaphore.Weighted
	// reportedID is the workspace id that a reply named.
	reportedID atomic.Pointer[string]
}

// ReportedID is the workspace's id, if a reply gave it.
func (s *Session) ReportedID() string {
	if id := s.reportedID.Load(); id != nil {
		return *id
	}
	return ""
}

// Open chooses the credentials for a target. It makes no request.
func (a Access) Open(target Target) (*Session, error) {
	a.Client.AddressGuard = probe.AddressGuard{Host: target.Host.origin.Hostname(), Ranges: target.PrivateRanges}
	if a.Shared == nil {
		a.Shared = &Shared{}
	}
	session := &Session{Target: target, client: a.Client, routingID: target.Host.routingID, scimCalls: semaphore.NewWeighted(3),
		scimPace: a.Shared.scimPace(target.Host)}
	if target.Anonymous {
		return session, nil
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
	a.Client.Secrets.Add(choice.settings["azure_client_secret"]) // A profile can hold it; the block cannot.
	session.Withheld, session.routingID = choice.warning(), choice.workspaceID
	if target.IsAccount {
		if session.AccountID = cmp.Or(target.AccountID, choice.settings["account_id"]); session.AccountID == "" {
			return nil, errors.New("there is no account id. Set account_id on the gate or in the provider's databricks block, or DATABRICKS_ACCOUNT_ID")
		}
	}
	if !target.isAccount() {
		session.AzureResourceID = cmp.Or(target.AzureResourceID, choice.settings["azure_workspace_resource_id"])
	}

	switch choice.kind {
	case "pat":
		if strings.ContainsFunc(choice.settings["token"], unicode.IsControl) {
			return nil, errors.New("the token holds a line break or another control character")
		}
		session.signer = fixedToken(choice.settings["token"])
	case byEntra:
		credential, err := a.azureCredential(target.Host)
		if err != nil {
			return nil, err
		}
		entra := &entraSigner{credential: credential, resourceID: session.AzureResourceID}
		if choice.standby != "" {
			choice.kind = choice.standby
			entra.standby = a.Shared.signer(a.Client, session.Target, choice)
		}
		session.signer = entra
	default:
		session.signer = a.Shared.signer(a.Client, session.Target, choice)
	}
	return session, nil
}

// azureCredential follows the Databricks provider, which takes the cloud from the host and needs no ARM_USE_OIDC.
func (a Access) azureCredential(host Host) (*azureauth.Credential, error) {
	credential, err := a.Azure()
	if err == nil && host.isAzure() {
		credential, err = credential.InCloud(host.azureCloud())
	}
	if err != nil {
		return nil, err
	}
	return credential.WithGitHubOIDC()
}

// Sign adds the session's credentials to the headers of a request for its host, or says what stood in the way.
func (s *Session) Sign(ctx context.Context, header http.Header) *observe.Observation {
	if len(s.PrivateRanges) > 0 {
		if seen := s.PrivateAddress(ctx); seen.Verdict != wait.Ready {
			return new(seen.Preliminary("not sent"))
		}
	}
	if s.routingID != "" {
		header.Set("X-Databricks-Workspace-Id", s.routingID)
	}
	if s.signer == nil {
		return nil
	}
	return s.signer.sign(ctx, header)
}

// Answered lets the session drop a token that the reply casts doubt on.
func (s *Session) Answered(header http.Header, reply probe.Reply) {
	_, sharedToken := s.signer.(*entraSigner)
	// A redirect or a web page suggests that the SDK's discovery was answered by the same wrong server.
	wrongServer := !sharedToken && (reply.Redirect() || reply.IsMarkup())
	refused := reply.Status == http.StatusUnauthorized || (reply.Status == http.StatusForbidden && invalidToken.Match(reply.Body))
	if s.signer != nil && (refused || wrongServer) {
		s.signer.forget(header)
	}
}
