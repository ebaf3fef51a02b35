package databricks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/databricks/databricks-sdk-go/config"
	"github.com/databricks/databricks-sdk-go/logger"
	"golang.org/x/sync/semaphore"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	azureauth "terraform-provider-readiness/internal/service/azure/auth"
	"terraform-provider-readiness/internal/signin"
	"terraform-provider-readiness/wait"
)

// The SDK's logger is global, and prints tokens.
func init() { logger.DefaultLogger = &logger.SimpleLogger{Level: logger.LevelError + 1} }

// signer adds credentials to a request's headers.
type signer interface {
	sign(ctx context.Context, header http.Header) *observe.Observation
	// forget drops what is cached, after the request with these headers was refused.
	forget(header http.Header)
}

// fixedToken needs no request, where the SDK would first fetch the host's metadata.
type fixedToken string

func (t fixedToken) sign(_ context.Context, header http.Header) *observe.Observation {
	header.Set("Authorization", "Bearer "+string(t))
	return nil
}

func (fixedToken) forget(http.Header) {}

const (
	databricksOnAzureScope = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d/.default"
	managementTokenHeader  = "X-Databricks-Azure-SP-Management-Token" //nolint:gosec // A name, not a credential.
)

type entraSigner struct {
	credential *azureauth.Credential
	resourceID string
	// standby, if set, signs when the credential cannot work at all.
	standby *sdkSigner
}

func (s *entraSigner) sign(ctx context.Context, header http.Header) *observe.Observation {
	token, failure := s.credential.Token(ctx, databricksOnAzureScope)
	if failure != nil && failure.Verdict == wait.Failed && s.standby != nil {
		second := s.standby.sign(ctx, header)
		if second != nil {
			second.Items = append(slices.Clone(second.Items), "Tried first: "+sentences(failure.State+".", failure.Detail, failure.Hint.String()))
		}
		return second
	}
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

// forget keeps the management token: Azure gates share it, and a workspace's refusal says nothing about it.
func (s *entraSigner) forget(header http.Header) {
	s.credential.Forget(strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
	if s.standby != nil {
		s.standby.forget(header)
	}
}

const (
	// A new token seldom cures a second refusal, and token endpoints throttle.
	renewRefusedEvery = 30 * time.Second
	// A program that hangs cannot be stopped, so another starts only after this long.
	hungAfter = 5 * time.Minute
)

// sdkSigner keeps one SDK configuration for as long as it works, since that holds the token cache. Gates share it.
type sdkSigner struct {
	client probe.Client
	target Target
	choice signInChoice

	// busy admits one sign-in at a time, and guards current and failures.
	busy     *semaphore.Weighted
	current  *sdkSignIn
	failures failureStreak
	// abandoned is this signer's own count, so that its hung program does not stop other sign-ins.
	abandoned atomic.Int32

	mu sync.Mutex
	// issued is the Authorization header last handed out, and refused says that it must be replaced.
	issued    string
	refused   bool
	refusedAt time.Time
}

type sdkSignIn struct {
	config    *config.Config
	transport *signin.Transport
	// renewAt is zero until a token is issued. The SDK alone would use one to its last instant, and get a 401.
	renewAt time.Time
	// abandoned is the call that outlived its attempt, if one did.
	abandoned *sdkCall
}

// sdkCall is one call to the SDK. Its results may be read once done is closed.
type sdkCall struct {
	started time.Time
	done    chan struct{}
	header  http.Header
	worked  bool
}

func (s *sdkSigner) forget(header http.Header) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if header.Get("Authorization") == s.issued && time.Since(s.refusedAt) >= renewRefusedEvery {
		s.refused, s.refusedAt = true, time.Now()
	}
}

func (s *sdkSigner) sign(ctx context.Context, header http.Header) *observe.Observation {
	if err := s.busy.Acquire(ctx, 1); err != nil {
		return new(probe.Unreachable(err).Preliminary("sign-in"))
	}
	defer s.busy.Release(1)
	if failure := s.failures.current(); failure != nil {
		return failure
	}
	if err := s.prepare(ctx); err != nil {
		return new(probe.Unreachable(err).Preliminary("sign-in"))
	}

	signed, last, err := s.current.authenticate(ctx, s.target.Host.at("/", nil))
	if err != nil {
		seen := s.judge(last, err).Preliminary("sign-in")
		if s.current.abandoned != nil {
			return &seen // One gate's timeout says nothing about another's.
		}
		s.current = nil // The SDK caches bad discovery results.
		return s.failures.add(seen, last != nil && last.Status == http.StatusTooManyRequests)
	}
	s.failures = failureStreak{}
	s.mu.Lock()
	s.issued = signed.Get("Authorization")
	s.mu.Unlock()
	for name, values := range signed {
		header[name] = values
		if strings.HasSuffix(name, "-Token") {
			s.client.Secrets.AddIssued(values...)
		}
	}
	return nil
}

// prepare leaves a configuration in current that is idle, and holds no token that is old or was refused.
func (s *sdkSigner) prepare(ctx context.Context) error {
	if s.current != nil && s.current.abandoned != nil {
		call := s.current.abandoned
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(call.started.Add(hungAfter))):
			s.current = nil
		case <-call.done:
			// A slow program's token is now in the SDK's cache.
			if s.current.abandoned = nil; !call.worked {
				s.current = nil
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil || s.refused || (!s.current.renewAt.IsZero() && time.Now().After(s.current.renewAt)) {
		s.current, s.refused = s.configure(), false
	}
	return ctx.Err()
}

func (s *sdkSignIn) authenticate(ctx context.Context, address *url.URL) (http.Header, *probe.Reply, error) {
	call := &sdkCall{started: time.Now(), done: make(chan struct{}), header: http.Header{}}
	last, err := s.transport.Run(ctx, func() error {
		defer close(call.done)
		err := s.config.Authenticate((&http.Request{URL: address, Header: call.header}).WithContext(ctx))
		if err == nil && strings.TrimSpace(strings.TrimPrefix(call.header.Get("Authorization"), "Bearer")) == "" {
			err = errors.New("the reply holds no token")
		}
		call.worked = err == nil
		return err
	})
	if err != nil {
		if ctx.Err() != nil {
			s.abandoned = call
		}
		return nil, last, err
	}
	var issued struct {
		Seconds json.Number `json:"expires_in"`
	}
	if last != nil && json.Unmarshal(last.Body, &issued) == nil {
		if lifetime, err := time.ParseDuration(issued.Seconds.String() + "s"); err == nil {
			s.renewAt = signin.RenewalTime(time.Now().Add(lifetime))
		}
	}
	return call.header, last, nil
}

// settingsLoader hands the SDK our resolved settings in place of its own search, which would find another host.
type settingsLoader Settings

func (settingsLoader) Name() string { return "readiness" }

// Configure labels them as a file's: only a profile can hold scopes, and databricks-cli refuses scopes from anywhere else.
func (l settingsLoader) Configure(cfg *config.Config) error {
	return config.ConfigAttributes.ResolveFromStringMapWithSource(cfg, l, config.Source{Type: config.SourceFile})
}

// cleanAssertions cleans the OIDC token on its way out, since the SDK sends the bytes of its file or variable as they are.
type cleanAssertions struct{ next http.RoundTripper }

func (c cleanAssertions) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body == nil {
		return c.next.RoundTrip(request)
	}
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	if form, err := url.ParseQuery(string(body)); err == nil && form.Has("subject_token") {
		form.Set("subject_token", cleaned(form.Get("subject_token")))
		body = []byte(form.Encode())
	}
	fixed := request.Clone(request.Context())
	fixed.Body, fixed.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return c.next.RoundTrip(fixed)
}

func (s *sdkSigner) configure() *sdkSignIn {
	transport := &signin.Transport{Client: s.client, Allow: s.allow, Abandoned: &s.abandoned}
	return &sdkSignIn{transport: transport, config: &config.Config{
		Host:                     s.target.Host.String(),
		WorkspaceID:              s.choice.workspaceID,
		AccountID:                s.target.AccountID,
		AzureResourceID:          s.target.AzureResourceID,
		AuthType:                 s.choice.kind,
		Loaders:                  []config.Loader{settingsLoader(s.choice.settings)},
		HTTPTransport:            cleanAssertions{transport},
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

func (s *sdkSigner) judge(last *probe.Reply, err error) observe.Observation {
	// Host metadata is optional, so its reply is nobody's verdict.
	if last != nil && (last.URL == nil || !strings.HasSuffix(last.URL.Path, "/databricks-config")) {
		if foreign, isForeign := errors.AsType[foreignEndpointError](last.Err); isForeign {
			return observe.Observation{Verdict: wait.Doubtful, Grace: observe.DefaultGrace, Permanent: strings.TrimPrefix(foreign.origin, "://") != "",
				State: "token endpoint missing, on another host or without TLS", Detail: strings.TrimPrefix(foreign.origin, "://"),
				Hint: "No credential was sent there. If that host is yours, set databricks.discovery_url to it."}
		}
		if got := s.target.judge(*last); !got.ok() {
			return got.Observation
		}
	}
	// What follows these marks is a dump of the settings, with a token in clear.
	reason, _, _ := strings.Cut(err.Error(), ". Config: ")
	reason, _, _ = strings.Cut(reason, ". Env: ")
	seen := observe.Observation{Verdict: wait.Doubtful, Grace: shortGrace, State: s.choice.kind + " failed", Detail: reason,
		Evidence: observe.Evidence{Text: reason}, Hint: message.Format("Check the settings that %s needs.", s.choice.kind)}
	if s.choice.kind == byCLI && s.choice.searched != "" {
		seen.Hint = message.Join(message.Plain(sentences(errNoCredentials.Error(), s.choice.searched+", and then asked the Databricks CLI.",
			s.choice.halfOfAPair())), signInAdvice, "Or run databricks auth login.")
	}
	if invalidGrant.MatchString(reason) {
		seen.Hint, seen.Permanent = invalidGrantHint, true
	}
	return seen
}
