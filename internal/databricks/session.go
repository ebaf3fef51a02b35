package databricks

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/sync/semaphore"

	"terraform-provider-readiness/internal/azure"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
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

	// workspace is set on an account's target.
	workspace *Target
}

// Account is the target for the account API behind this workspace.
func (t Target) Account(host Host, id string) Target {
	account := Target{Host: host, AccountID: id, workspace: &t}
	if host.origin == t.Host.origin {
		account.PrivateRanges = t.PrivateRanges
	}
	return account
}

func (t Target) onAzure() bool {
	return t.Host.isAzure() || t.AzureResourceID != "" || (t.workspace != nil && t.workspace.onAzure())
}

// Access is what the provider block gives to every session.
type Access struct {
	Client   probe.Client
	Settings Settings
	// Azure is called only for an Azure workspace with no Databricks credentials.
	Azure func() (*azure.Credential, error)
	// Shared, if set, is what this session has in common with the provider's others.
	Shared *Shared
}

// Shared holds the sign-ins and the SCIM pacing of one provider. The zero value is ready for use.
type Shared struct{}

// Session talks to one target for the length of one wait.
type Session struct {
	Target
	// Withheld says which credential was passed over because it belongs to another host, if any was.
	Withheld string

	client probe.Client
	signer signer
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
	session := &Session{Target: target, client: a.Client, scimCalls: semaphore.NewWeighted(3)}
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
	if choice.withheld != "" {
		session.Withheld = "A Databricks credential was passed over. " + choice.withheld + " Sign-in uses " + choice.kind + "."
	}

	switch choice.kind {
	case "pat":
		if strings.ContainsFunc(choice.settings["token"], unicode.IsControl) {
			return nil, errors.New("the token holds a line break or another control character")
		}
		session.signer = fixedToken(choice.settings["token"])
	case byEntra:
		credential, err := a.Azure()
		if err != nil {
			return nil, err
		}
		session.signer = entraSigner{credential, target.AzureResourceID}
	default:
		session.signer = &sdkSigner{client: a.Client, target: target, choice: choice, busy: semaphore.NewWeighted(1)}
	}
	return session, nil
}

// Sign adds the session's credentials to the headers of a request for its host, or says what stood in the way.
func (s *Session) Sign(ctx context.Context, header http.Header) *wait.Observation {
	if len(s.PrivateRanges) > 0 {
		if seen := s.PrivateAddress(ctx); seen.Verdict != wait.Ready {
			return new(seen.Preliminary("not sent"))
		}
	}
	if s.Host.routingID != "" {
		header.Set("X-Databricks-Workspace-Id", s.Host.routingID)
	}
	if s.signer == nil {
		return nil
	}
	return s.signer.sign(ctx, header)
}

// Answered lets the session drop a token that the reply casts doubt on.
func (s *Session) Answered(header http.Header, reply probe.Reply) {
	_, sharedToken := s.signer.(entraSigner)
	// A redirect or a web page suggests that the SDK's discovery was answered by the same wrong server.
	wrongServer := !sharedToken && (reply.Redirect() || reply.IsMarkup())
	refused := reply.Status == http.StatusUnauthorized || (reply.Status == http.StatusForbidden && invalidToken.Match(reply.Body))
	if s.signer != nil && (refused || wrongServer) {
		s.signer.forget(header)
	}
}
