package azure

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

const (
	// Many waits that meet one failure share it, and do not each ask Entra again.
	failureSharedFor = 400 * time.Millisecond
	propagationGrace = 5 * time.Minute
)

// Credential gets Entra tokens, and shares them among all waits of a provider.
type Credential struct {
	Cloud Cloud

	settings Settings
	client   probe.Client
	fetching *semaphore.Weighted
	// reads keeps all waits together under ARM's limit for one principal: 25 a second, with a burst of 250.
	reads *rate.Limiter

	mu       sync.Mutex
	tokens   map[string]tokenResult // by scope
	variants map[string]*Credential
}

// tokenResult is the outcome of a sign-in, and when it expires.
type tokenResult struct {
	token   string
	failure *wait.Observation
	until   time.Time
}

// NewCredential resolves the settings against the environment. It makes no request.
func NewCredential(client probe.Client, configured Settings) (*Credential, error) {
	settings, err := configured.withEnvironment()
	if err != nil {
		return nil, err
	}
	return newCredential(client, settings)
}

func newCredential(client probe.Client, settings Settings) (*Credential, error) {
	for _, setting := range KnownSettings {
		if setting.Secret {
			client.Secrets.Add(settings[setting.Name])
		}
	}
	cloud, err := settings.cloud()
	if err != nil {
		return nil, err
	}
	return &Credential{
		Cloud: cloud, settings: settings, client: client,
		fetching: semaphore.NewWeighted(1), reads: rate.NewLimiter(20, 200), tokens: map[string]tokenResult{},
		variants: map[string]*Credential{},
	}, nil
}

// Token returns a token for the scope, or what stood in the way.
func (c *Credential) Token(ctx context.Context, scope string) (string, *wait.Observation) {
	if cached, fresh := c.cachedToken(scope); fresh {
		return cached.token, cached.failure
	}
	if err := c.fetching.Acquire(ctx, 1); err != nil {
		return "", new(probe.Unreachable(err).Preliminary("Azure sign-in"))
	}
	defer c.fetching.Release(1)

	cached, fresh := c.cachedToken(scope)
	if !fresh {
		cached = c.fetch(ctx, scope)
		c.mu.Lock()
		c.tokens[scope] = cached
		c.mu.Unlock()
	}
	return cached.token, cached.failure
}

// Forget drops a token that was refused, unless it has been replaced already.
func (c *Credential) Forget(token string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for scope, cached := range c.tokens {
		if cached.token == token {
			delete(c.tokens, scope)
		}
	}
}

func (c *Credential) cachedToken(scope string) (tokenResult, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cached := c.tokens[scope]
	return cached, time.Now().Before(cached.until)
}

// fetch uses a new SDK credential each time, so that no cache below ours can hand back a refused token.
func (c *Credential) fetch(ctx context.Context, scope string) tokenResult {
	kind, _ := c.settings.authMethod() // identity reports the error.
	transport := &probe.SignInTransport{Client: c.client}
	if kind != byManagedIdentity { // Its endpoint is plain HTTP on a link-local address.
		transport.Allow = probe.RequireConfidential
	}
	identity, err := c.identity(transport)
	if err != nil {
		return failedSignIn(wait.Observation{Verdict: wait.Failed, State: "bad settings", Detail: err.Error()})
	}

	var token azcore.AccessToken
	last, err := transport.Run(ctx, func() (err error) {
		token, err = identity.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{scope}})
		return err
	})
	if err != nil {
		refused := failedSignIn(judgeSignIn(kind, last, err))
		if ctx.Err() != nil {
			refused.until = time.Time{} // One wait's timeout says nothing about another's.
		}
		return refused
	}
	c.client.Secrets.Add(token.Token)
	return tokenResult{token: token.Token, until: probe.RenewalTime(token.ExpiresOn)}
}

func failedSignIn(seen wait.Observation) tokenResult {
	return tokenResult{failure: new(seen.Preliminary("Azure sign-in")), until: time.Now().Add(max(failureSharedFor, seen.RetryAfter))}
}

var entraCode = regexp.MustCompile(`AADSTS\d+`)

// Other errors also occur while a new application, secret or federation propagates.
var permanentErrors = map[string]string{
	"AADSTS7000222": "The client secret has expired. Make a new one.",
	"AADSTS90002":   "The tenant does not exist. Check tenant_id and environment.",
	"AADSTS900023":  "The tenant id is not valid. Check tenant_id.",
	"AADSTS70011":   "The scope is not valid. It should end in /.default.",
	"AADSTS7000112": "The application is disabled in Entra.",
	"AADSTS53003":   "A conditional access policy blocks this sign-in.",
}

func judgeSignIn(kind authMethod, last *probe.Reply, err error) wait.Observation {
	switch {
	case last == nil:
		seen := wait.Observation{Verdict: wait.Doubtful, Grace: wait.DefaultGrace, State: string(kind) + " failed", Detail: err.Error()}
		if kind == byCLI {
			seen.Hint = "No other Azure credentials were found. Run az login, or set the ARM_* variables."
			if strings.Contains(seen.Detail, "not found") || strings.Contains(seen.Detail, "az login") {
				seen.Verdict = wait.Failed
			}
		}
		return seen
	case last.Err != nil:
		return probe.Unreachable(last.Err)
	case last.Success():
		return last.UnexpectedBody()
	}

	var refused struct {
		Code        string `json:"error"`
		Description string `json:"error_description"`
	}
	if json.Unmarshal(last.Body, &refused) != nil || refused.Description == "" {
		refused.Description = last.Excerpt()
	}
	if code := entraCode.FindString(refused.Description); code != "" {
		refused.Code = code
	}
	seen := last.Observe(refused.Code, refused.Description)
	if hint, final := permanentErrors[refused.Code]; final {
		seen.Verdict, seen.Hint = wait.Failed, hint
	} else if !transientStatus(last.Status) {
		seen.Doubt(propagationGrace, fmt.Sprintf("%s refused the sign-in by %s. Check the tenant, the client id and the credential; "+
			"a new one can take minutes to work.", last.URL.Host, kind))
	}
	return seen
}

func transientStatus(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
}
