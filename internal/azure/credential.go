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
	fetching probe.Slots
	// reads keeps all waits together under ARM's limit for one principal: 25 a second, with a burst of 250.
	reads *rate.Limiter

	mu     sync.Mutex
	grants map[string]grant // by scope
}

// grant is the outcome of a sign-in, and how long it stands.
type grant struct {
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
		fetching: make(probe.Slots, 1), reads: rate.NewLimiter(20, 200), grants: map[string]grant{},
	}, nil
}

// Token returns a token for the scope, or what stood in the way.
func (c *Credential) Token(ctx context.Context, scope string) (string, *wait.Observation) {
	if held, stands := c.standing(scope); stands {
		return held.token, held.failure
	}
	if err := c.fetching.Take(ctx); err != nil {
		return "", new(probe.Unreachable(err).Preliminary("Azure sign-in"))
	}
	defer c.fetching.Release()

	held, stands := c.standing(scope)
	if !stands {
		held = c.fetch(ctx, scope)
		c.mu.Lock()
		c.grants[scope] = held
		c.mu.Unlock()
	}
	return held.token, held.failure
}

// Forget drops a token that was refused, unless it has been replaced already.
func (c *Credential) Forget(token string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for scope, held := range c.grants {
		if held.token == token {
			delete(c.grants, scope)
		}
	}
}

func (c *Credential) standing(scope string) (grant, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	held := c.grants[scope]
	return held, time.Now().Before(held.until)
}

// fetch uses a new SDK credential each time, so that no cache below ours can hand back a refused token.
func (c *Credential) fetch(ctx context.Context, scope string) grant {
	kind, _ := c.settings.kind() // identity reports the error.
	transport := &probe.SignInTransport{Client: c.client}
	if kind != byManagedIdentity { // Its endpoint is plain HTTP on a link-local address.
		transport.Allow = probe.RequireConfidential
	}
	identity, err := c.identity(transport)
	if err != nil {
		return refusal(wait.Observation{Verdict: wait.Failed, State: "bad settings", Detail: err.Error()})
	}

	var token azcore.AccessToken
	last, err := transport.Run(ctx, func() (err error) {
		token, err = identity.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{scope}})
		return err
	})
	if err != nil {
		refused := refusal(judgeSignIn(kind, last, err))
		if ctx.Err() != nil {
			refused.until = time.Time{} // One wait's time-out says nothing about another's.
		}
		return refused
	}
	c.client.Secrets.Add(token.Token)
	return grant{token: token.Token, until: probe.RenewalTime(token.ExpiresOn)}
}

func refusal(seen wait.Observation) grant {
	return grant{failure: new(seen.Preliminary("Azure sign-in")), until: time.Now().Add(max(failureSharedFor, seen.RetryAfter))}
}

var entraCode = regexp.MustCompile(`AADSTS\d+`)

// Other refusals also occur while a new application, secret or federation propagates.
var finalRefusals = map[string]string{
	"AADSTS7000222": "The client secret has expired. Make a new one.",
	"AADSTS90002":   "The tenant does not exist. Check tenant_id and environment.",
	"AADSTS900023":  "The tenant id is not valid. Check tenant_id.",
	"AADSTS70011":   "The scope is not valid. It should end in /.default.",
	"AADSTS7000112": "The application is disabled in Entra.",
	"AADSTS53003":   "A conditional access policy blocks this sign-in.",
}

func judgeSignIn(kind signInKind, last *probe.Reply, err error) wait.Observation {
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
		return last.Unusable()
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
	if hint, final := finalRefusals[refused.Code]; final {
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
