package auth

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/databricks/databricks-sdk-go/config"
	"github.com/databricks/databricks-sdk-go/logger"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/signin"
	"terraform-provider-readiness/wait"
)

// The SDK's logger is global, and prints tokens.
func init() { logger.DefaultLogger = &logger.SimpleLogger{Level: logger.LevelError + 1} }

// A program that hangs cannot be stopped, so another starts only after this long.
const hungAfter = 5 * time.Minute

var sdkBackoff = signin.Backoff{
	Free: 2, First: 250 * time.Millisecond, Longest: 4 * time.Second,
	FirstThrottled: time.Second, LongestThrottled: 30 * time.Second, MaxRetryAfter: 5 * time.Minute,
}

// sdkSigner signs in through the Databricks SDK. Gates share it.
type sdkSigner struct {
	client httpcall.Client
	target databricks.Target
	choice signInChoice
	tokens *signin.Cache

	// current is kept for as long as it works, since it holds the SDK's own cache. Only fetch uses it, one call at a time.
	current *sdkSignIn
	// abandoned is this signer's own count, so that its hung program does not stop other sign-ins.
	abandoned atomic.Int32
}

func newSDKSigner(client httpcall.Client, target databricks.Target, choice signInChoice) *sdkSigner {
	s := &sdkSigner{client: target.Guard(client), target: target, choice: choice}
	s.tokens = signin.NewCache("sign-in", sdkBackoff, s.fetch)
	return s
}

type sdkSignIn struct {
	config    *config.Config
	transport *signin.Transport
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

// secondTokens is what Azure and Google send beside the Authorization header, if anything.
func secondTokens(header http.Header) string {
	return header.Get(managementTokenHeader) + header.Get("X-Databricks-GCP-SA-Access-Token")
}

// tokenValue is what the cache knows a sign-in's headers by.
func tokenValue(header http.Header) string { return header.Get("Authorization") + secondTokens(header) }

func (s *sdkSigner) Answered(header http.Header, reply httpcall.Reply) {
	// A redirect or a web page suggests that the SDK's discovery was answered by the same wrong server.
	if databricks.RefusesToken(reply) || reply.Redirect() || reply.IsMarkup() {
		s.tokens.Forget(tokenValue(header))
	}
}

func (s *sdkSigner) Sign(ctx context.Context, header http.Header) *wait.Observation {
	token, failure := s.tokens.Token(ctx, "")
	maps.Copy(header, token.Header.Clone())
	return failure
}

func (s *sdkSigner) SignIn() (method, principal string) {
	kind, settings := s.choice.kind, s.choice.settings
	switch kind {
	case "basic":
		principal = settings["username"]
	case "oauth-m2m", "github-oidc", "azure-devops-oidc", "env-oidc", "file-oidc":
		principal = signin.PublicID(settings["client_id"])
	case "azure-client-secret", "azure-msi", "github-oidc-azure":
		principal = signin.PublicID(settings["azure_client_id"])
	case "google-id":
		principal = settings["google_service_account"]
	case "google-credentials":
		var key struct {
			Email string `json:"client_email"`
		}
		_ = json.Unmarshal([]byte(settings["google_credentials"]), &key) // The SDK reports a bad key.
		principal = key.Email
	}
	return kind, principal
}

func (s *sdkSigner) fetch(ctx context.Context, _ string, replace bool) (signin.Token, *wait.Observation) {
	if err := s.prepare(ctx, replace); err != nil {
		return signin.Token{}, new(httpcall.Unreachable(err).Preliminary("sign-in"))
	}
	signed, last, err := s.current.authenticate(ctx, s.target.Host.URL("/", nil))
	if err != nil {
		if s.current.abandoned == nil {
			s.current = nil // The SDK caches bad discovery results.
		}
		return signin.Token{}, new(s.judge(last, err).Preliminary("sign-in"))
	}
	for name, values := range signed {
		if strings.HasSuffix(name, "-Token") {
			s.client.Secrets.AddIssued(values...)
		}
	}
	token := signin.Token{Value: tokenValue(signed), Header: signed}
	if secondTokens(signed) == "" { // With two tokens, the last reply gives the expiry of only one, so renewal is left to the SDK.
		token.Expires = expiry(last)
	}
	return token, nil
}

// expiry is zero unless the token endpoint gave it. The SDK alone would use a token to its last instant, and get a 401.
func expiry(last *httpcall.Reply) time.Time {
	var issued struct {
		Seconds json.Number `json:"expires_in"`
	}
	if last != nil && json.Unmarshal(last.Body, &issued) == nil {
		if lifetime, err := time.ParseDuration(issued.Seconds.String() + "s"); err == nil {
			return time.Now().Add(lifetime)
		}
	}
	return time.Time{}
}

// prepare waits out any abandoned call, and sets current. With replace, it starts afresh, with no cached token.
func (s *sdkSigner) prepare(ctx context.Context, replace bool) error {
	if s.current != nil && s.current.abandoned != nil {
		call := s.current.abandoned
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(call.started.Add(hungAfter))):
			replace = true
		case <-call.done:
			// Use the token that the slow program left in the SDK's cache: another run would time out again.
			s.current.abandoned, replace = nil, !call.worked
		}
	}
	if s.current == nil || replace {
		s.current = s.configure()
	}
	return ctx.Err()
}

func (s *sdkSignIn) authenticate(ctx context.Context, address *url.URL) (http.Header, *httpcall.Reply, error) {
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
	return call.header, last, nil
}

// settingsLoader hands the SDK our resolved settings in place of its own search, which would find another host.
type settingsLoader Settings

func (settingsLoader) Name() string { return "readiness" }

// Configure labels them as a file's: databricks-cli keeps the scopes of its login, and refuses any from elsewhere.
func (l settingsLoader) Configure(cfg *config.Config) error {
	return config.ConfigAttributes.ResolveFromStringMapWithSource(cfg, l, config.Source{Type: config.SourceFile})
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
		HTTPTransport:            transport,
		DisableAsyncTokenRefresh: true,
	}}
}

type foreignEndpointError struct{ destination *url.URL }

func (e foreignEndpointError) Error() string {
	return "the workspace points sign-in at " + httpcall.Origin(e.destination)
}

// allow keeps a discovery document from sending the secret, or the OIDC token, to a host that the user never named.
func (s *sdkSigner) allow(destination *url.URL) error {
	kind := s.choice.kind
	if kind == "azure-msi" || kind == "google-id" {
		return nil // Their metadata services are plain HTTP.
	}
	if !httpcall.Confidential(destination) {
		return foreignEndpointError{destination}
	}
	if kind != "oauth-m2m" && !strings.HasSuffix(kind, "-oidc") {
		return nil // The others' endpoints come from the SDK or the user, not from the workspace.
	}
	for _, named := range []string{
		s.target.Host.String(), s.choice.settings["discovery_url"], s.choice.settings["actions_id_token_request_url"],
		os.Getenv("SYSTEM_TEAMFOUNDATIONCOLLECTIONURI"),
	} {
		if parsed, err := httpcall.ParseURL(named); err == nil && httpcall.Origin(parsed) == httpcall.Origin(destination) {
			return nil
		}
	}
	return foreignEndpointError{destination}
}

// notConfigured is how the SDK and the Databricks CLI say that a method lacks a setting or a login. They have no type for it.
var notConfigured = regexp.MustCompile(`(?i)not configured|missing (ActionsID|env var|path)|CLI not found|az login`)

func (s *sdkSigner) judge(last *httpcall.Reply, err error) wait.Observation {
	// The SDK works without the host's metadata, so a failed request for that is not the cause.
	if last != nil && (last.URL == nil || !strings.HasSuffix(last.URL.Path, "/databricks-config")) {
		if foreign, isForeign := errors.AsType[foreignEndpointError](last.Err); isForeign {
			seen := wait.Observation{Verdict: wait.Doubtful, Grace: observe.DefaultGrace,
				State: "token endpoint missing, on another host or without TLS",
				Hint: "No credential was sent there. If that host is yours, set " +
					"${provider.databricks.discovery_url} to it."}
			if foreign.destination.Scheme+foreign.destination.Host != "" {
				seen.Permanent, seen.Detail = true, httpcall.Origin(foreign.destination)
			}
			return seen
		}
		if got := s.target.Judge(*last); !got.OK() {
			if s.choice.kind == "file-oidc" && last.Status/100 == 4 && got.Verdict != wait.Pending {
				got.Hint = message.Join(got.Hint, message.Format("The Databricks SDK sends %s as it is, so it must hold "+
					"only the token, in UTF-8 with no byte order mark.", s.choice.settings["databricks_id_token_filepath"]))
			}
			return got.Observation
		}
	}
	// What follows these marks is a dump of the settings, with a token in clear.
	reason, _, _ := strings.Cut(err.Error(), ". Config: ")
	reason, _, _ = strings.Cut(reason, ". Env: ")
	seen := wait.Observation{Verdict: wait.Doubtful, Grace: databricks.ShortGrace, State: s.choice.kind + " failed",
		Detail:   reason,
		Evidence: wait.Evidence{Text: reason}, Hint: message.Format("Check the settings that %s needs.", s.choice.kind)}
	if s.choice.kind == byCLI && s.choice.searched != "" {
		seen.Hint = message.Join(message.Of(errNoCredentials), s.choice.searched+", and then asked the Databricks CLI.",
			s.choice.missingHalf(), signInAdvice, "Or run databricks auth login.")
	}
	if notConfigured.MatchString(reason) {
		seen.Verdict = wait.Failed
	}
	if databricks.InvalidGrant.MatchString(reason) {
		seen.Hint, seen.Permanent = databricks.InvalidGrantHint, true
	}
	return seen
}
