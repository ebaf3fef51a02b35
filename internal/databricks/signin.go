package databricks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/databricks/databricks-sdk-go/config"
	"github.com/databricks/databricks-sdk-go/logger"
	"golang.org/x/sync/semaphore"

	"terraform-provider-readiness/internal/azure"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

// The SDK's logger is global, and prints tokens.
func init() { logger.DefaultLogger = &logger.SimpleLogger{Level: logger.LevelError + 1} }

// signer adds credentials to a request's headers.
type signer interface {
	sign(ctx context.Context, header http.Header) *wait.Observation
	// forget drops what is cached, after the request with these headers was refused.
	forget(header http.Header)
}

// fixedToken needs no request, where the SDK would first fetch the host's metadata.
type fixedToken string

func (t fixedToken) sign(_ context.Context, header http.Header) *wait.Observation {
	header.Set("Authorization", "Bearer "+string(t))
	return nil
}

func (fixedToken) forget(http.Header) {}

const (
	databricksOnAzureScope = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d/.default"
	managementTokenHeader  = "X-Databricks-Azure-SP-Management-Token" //nolint:gosec // A name, not a credential.
)

type entraSigner struct {
	credential *azure.Credential
	resourceID string
}

func (s entraSigner) sign(ctx context.Context, header http.Header) *wait.Observation {
	token, failure := s.credential.Token(ctx, databricksOnAzureScope)
	if failure != nil {
		return failure
	}
	header.Set("Authorization", "Bearer "+token)
	if s.resourceID == "" {
		return nil
	}
	// These two admit a principal that has never signed in to the workspace.
	token, failure = s.credential.Token(ctx, s.credential.Cloud.Scope())
	header.Set(managementTokenHeader, token)
	header.Set("X-Databricks-Azure-Workspace-Resource-Id", s.resourceID)
	return failure
}

func (s entraSigner) forget(header http.Header) {
	s.credential.Forget(strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
	s.credential.Forget(header.Get(managementTokenHeader))
}

// sdkSigner keeps one SDK configuration for as long as it works, since that holds the token cache.
type sdkSigner struct {
	client  probe.Client
	target  Target
	choice  signInChoice
	busy    *semaphore.Weighted
	current atomic.Pointer[sdkSignIn]
}

type sdkSignIn struct {
	config    *config.Config
	transport *probe.SignInTransport
	// renewAt is zero until a token is issued. The SDK alone would use one to its last instant, and get a 401.
	renewAt time.Time
}

func (s *sdkSigner) forget(http.Header) { s.current.Store(nil) }

func (s *sdkSigner) sign(ctx context.Context, header http.Header) *wait.Observation {
	if err := s.busy.Acquire(ctx, 1); err != nil {
		return new(probe.Unreachable(err).Preliminary("sign-in"))
	}
	defer s.busy.Release(1)

	signIn := s.current.Load()
	if signIn == nil || (!signIn.renewAt.IsZero() && time.Now().After(signIn.renewAt)) {
		signIn = s.configure()
		s.current.Store(signIn)
	}
	request := (&http.Request{URL: s.target.Host.at("/", nil), Header: http.Header{}}).WithContext(ctx)
	last, err := signIn.transport.Run(ctx, func() error { return signIn.config.Authenticate(request) })
	if err == nil && strings.TrimSpace(strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer")) == "" {
		err = errors.New("the reply holds no token")
	}
	if err != nil {
		s.forget(nil) // The SDK caches bad discovery results.
		return new(s.judge(last, err).Preliminary("sign-in"))
	}
	var issued struct {
		Seconds json.Number `json:"expires_in"`
	}
	if last != nil && json.Unmarshal(last.Body, &issued) == nil {
		if lifetime, err := time.ParseDuration(issued.Seconds.String() + "s"); err == nil {
			signIn.renewAt = probe.RenewalTime(time.Now().Add(lifetime))
		}
	}
	for name, values := range request.Header {
		header[name] = values
		if strings.HasSuffix(name, "-Token") {
			s.client.Secrets.Add(values...)
		}
	}
	return nil
}

// settingsLoader hands the SDK our resolved settings in place of its own search, which would find another host.
type settingsLoader Settings

func (settingsLoader) Name() string { return "readiness" }

func (l settingsLoader) Configure(cfg *config.Config) error {
	return config.ConfigAttributes.ResolveFromStringMap(cfg, l)
}

func (s *sdkSigner) configure() *sdkSignIn {
	transport := &probe.SignInTransport{Client: s.client, Allow: s.allow}
	return &sdkSignIn{transport: transport, config: &config.Config{
		Host:                     s.target.Host.String(),
		WorkspaceID:              s.target.Host.routingID,
		AccountID:                s.target.AccountID,
		AzureResourceID:          s.target.AzureResourceID,
		AuthType:                 s.choice.kind,
		Loaders:                  []config.Loader{settingsLoader(s.choice.settings)},
		HTTPTransport:            transport,
		DisableAsyncTokenRefresh: true,
	}}
}

type foreignEndpointError struct{ origin string }

func (e foreignEndpointError) Error() string { return "the workspace points sign-in at " + e.origin }

// allow keeps a discovery document from sending the secret, or the OIDC token, to a host that the user never named.
func (s *sdkSigner) allow(destination *url.URL) error {
	kind := s.choice.kind
	if kind == "azure-msi" || kind == "google-id" {
		return nil // Their metadata services are plain HTTP.
	}
	if !probe.Confidential(destination) {
		return foreignEndpointError{probe.Origin(destination)}
	}
	if kind != "oauth-m2m" && !strings.HasSuffix(kind, "-oidc") {
		return nil // The others' endpoints come from the SDK or the user, not from the workspace.
	}
	for _, named := range []string{
		s.target.Host.String(), s.choice.settings["discovery_url"], s.choice.settings["actions_id_token_request_url"],
		os.Getenv("SYSTEM_TEAMFOUNDATIONCOLLECTIONURI"),
	} {
		if parsed, err := probe.ParseURL(named); err == nil && probe.Origin(parsed) == probe.Origin(destination) {
			return nil
		}
	}
	return foreignEndpointError{probe.Origin(destination)}
}

func (s *sdkSigner) judge(last *probe.Reply, err error) wait.Observation {
	// Host metadata is optional, so its reply is nobody's verdict.
	if last != nil && (last.URL == nil || !strings.HasSuffix(last.URL.Path, "/databricks-config")) {
		if foreign, isForeign := errors.AsType[foreignEndpointError](last.Err); isForeign {
			return wait.Observation{Verdict: wait.Doubtful, Grace: wait.DefaultGrace, Permanent: strings.TrimPrefix(foreign.origin, "://") != "",
				State: "token endpoint missing, on another host or without TLS", Detail: strings.TrimPrefix(foreign.origin, "://"),
				Hint: "No credential was sent there. If that host is yours, set databricks.discovery_url to it."}
		}
		if got := s.target.judge(*last); !got.ok() {
			return got.Observation
		}
	}
	// What follows these marks is a dump of the settings, with a token in clear.
	message, _, _ := strings.Cut(err.Error(), ". Config: ")
	message, _, _ = strings.Cut(message, ". Env: ")
	seen := wait.Observation{Verdict: wait.Doubtful, Grace: shortGrace, State: s.choice.kind + " failed", Detail: message,
		Evidence: wait.Evidence{Text: message}, Hint: fmt.Sprintf("Check the settings that %s needs.", s.choice.kind)}
	if invalidGrant.MatchString(message) {
		seen.Hint, seen.Permanent = invalidGrantHint, true
	}
	return seen
}
