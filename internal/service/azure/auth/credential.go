package auth

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/signin"
	"terraform-provider-readiness/wait"
)

const (
	signInStep       = "Azure sign-in"
	propagationGrace = 5 * time.Minute
	expiredAssertion = "AADSTS700024"
)

// Credential gets Entra tokens, and shares them among all waits of a provider.
type Credential struct {
	Cloud azure.Cloud
	// Client sends requests with these tokens.
	Client *azure.Client

	settings  Settings
	client    httpcall.Client
	tokens    *signin.Cache
	abandoned atomic.Int32
	last      atomic.Pointer[signedIn]

	mu       sync.Mutex
	variants map[string]*Credential
}

// NewCredential resolves the settings against the environment. It makes no request.
func NewCredential(client httpcall.Client, configured Settings) (*Credential, error) {
	settings, err := configured.withEnvironment()
	if err != nil {
		return nil, err
	}
	return newCredential(client, settings)
}

func newCredential(client httpcall.Client, settings Settings) (*Credential, error) {
	for _, setting := range KnownSettings {
		if setting.Secret {
			client.Secrets.Add(settings[setting.Name], strings.Trim(settings[setting.Name], `"'`))
		}
	}
	cloud, err := settings.cloud()
	if err != nil {
		return nil, err
	}
	c := &Credential{Cloud: cloud, settings: settings, client: client,
		variants: map[string]*Credential{}}
	c.tokens = signin.NewCache(signInStep, signin.Backoff{First: 400 * time.Millisecond, Longest: 15 * time.Second},
		func(ctx context.Context, scope string, _ bool) (signin.Token, *wait.Observation) {
			token, failure := c.fetch(ctx, scope)
			return signin.Token{Value: token.Token, Expires: token.ExpiresOn}, failure
		})
	c.Client = azure.NewClient(client, cloud, c.tokens)
	return c, nil
}

// Token returns a token for the scope, or what stood in the way.
func (c *Credential) Token(ctx context.Context, scope string) (string, *wait.Observation) {
	token, failure := c.tokens.Token(ctx, scope)
	return token.Value, failure
}

// Forget has a refused token replaced.
func (c *Credential) Forget(token string) { c.tokens.Forget(token) }

// fetch signs in by the chosen method, and by its fallback where it has one.
func (c *Credential) fetch(ctx context.Context, scope string) (azcore.AccessToken, *wait.Observation) {
	s := c.settings
	kind, err := s.authMethod()
	if err != nil {
		return azcore.AccessToken{}, new(badSettings(err).Preliminary(signInStep))
	}
	if s.on(cliFirst) && s["use_cli"] != "false" && cliInstalled() {
		if fromCLI, failure := c.signIn(ctx, byCLI, scope); failure == nil {
			return fromCLI, nil
		}
	}
	token, failure := c.signIn(ctx, kind, scope)
	if failure != nil && ctx.Err() == nil && kind == byOIDCToken && failure.Evidence.Code == expiredAssertion {
		token, failure = c.replaceExpiredAssertion(ctx, scope, failure)
	}
	if failure == nil {
		return token, nil
	}
	return token, new(failure.Preliminary(signInStep))
}

func (c *Credential) replaceExpiredAssertion(
	ctx context.Context, scope string, refusal *wait.Observation,
) (azcore.AccessToken, *wait.Observation) {
	switch s := c.settings; {
	case s.canRequestAssertion():
		token, failure := c.signIn(ctx, byOIDCRequest, scope)
		if failure != nil {
			failure.Hint = message.Join("The given OIDC token has expired, so a new one was requested.", failure.Hint)
		}
		return token, failure
	case s["oidc_token"] == "":
		refusal.Hint = "The token in ${provider.azure.oidc_token_file_path} has expired. " +
			"Whatever writes that file must renew it."
	default:
		refusal.Verdict = wait.Failed
		refusal.Hint = "The token in ${provider.azure.oidc_token} or ARM_OIDC_TOKEN has expired; " +
			"such a token lasts only minutes. To have a new one requested, set ${provider.azure.oidc_request_url} " +
			"and ${provider.azure.oidc_request_token}. In Azure DevOps, map SYSTEM_ACCESSTOKEN into the step " +
			"and set ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID."
	}
	return azcore.AccessToken{}, refusal
}

// signIn uses a new SDK credential each time, so that no cache below ours can hand back a refused token.
func (c *Credential) signIn(ctx context.Context, kind authMethod, scope string) (azcore.AccessToken, *wait.Observation) {
	transport := &signin.Transport{Client: c.client, Abandoned: &c.abandoned}
	if kind != byManagedIdentity { // Its endpoint is plain HTTP on a link-local address.
		transport.Allow = httpcall.RequireConfidential
	}
	var identity azcore.TokenCredential
	unfinished, err := transport.Run(ctx, func() (err error) { // It reads files, which can block.
		identity, err = c.identity(kind, transport)
		return err
	})
	if unfinished != nil {
		return azcore.AccessToken{}, new(httpcall.Unreachable(unfinished.Err))
	}
	if err != nil {
		return azcore.AccessToken{}, new(badSettings(err))
	}

	var token azcore.AccessToken
	last, err := transport.Run(ctx, func() (err error) {
		token, err = identity.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{scope}})
		return err
	})
	if err == nil && token.Token == "" {
		err = errors.New("the reply holds no token")
	}
	if err != nil {
		if managed, is := identity.(*managedIdentity); is && last == nil {
			last = managed.last
		}
		return azcore.AccessToken{}, new(judgeSignIn(kind, last, err))
	}
	c.client.Secrets.AddIssued(token.Token)
	c.last.Store(&signedIn{kind, c.principal(kind, token.Token)})
	return token, nil
}

// badSettings puts the error in the hint, where the arguments that it names stay marked.
func badSettings(err error) wait.Observation {
	return wait.Observation{Verdict: wait.Failed, State: "bad settings",
		Hint: message.Sentence(message.Format("The Azure settings cannot be used: %v", err))}
}

var entraCode = regexp.MustCompile(`AADSTS\d+`)

// Other errors also occur while a new application, secret or federation propagates.
var permanentErrors = map[string]message.Text{
	"AADSTS7000222": "The client secret has expired. Make a new one.",
	"AADSTS90002":   "Entra does not know this tenant. Check ${provider.azure.tenant_id} and ${provider.azure.environment}.",
	"AADSTS900023":  "The tenant id is not valid. Check ${provider.azure.tenant_id}.",
	"AADSTS70011":   "The scope is not valid. Check that it names the service, and ends in /.default.",
	"AADSTS7000112": "The application is disabled in Entra.",
	"AADSTS53003":   "A conditional access policy blocks this sign-in.",
}

func judgeSignIn(kind authMethod, last *httpcall.Reply, err error) wait.Observation {
	switch {
	case last == nil:
		seen := wait.Observation{Verdict: wait.Doubtful, Grace: observe.DefaultGrace, State: string(kind) + " failed",
			Detail: err.Error()}
		if kind == byCLI {
			seen.Hint = cliHint(err)
			// The SDK has no type or code for a missing az or a missing login.
			if strings.Contains(err.Error(), "not found") || strings.Contains(err.Error(), "az login") {
				seen.Verdict = wait.Failed
			}
		}
		return seen
	case last.Err != nil:
		return httpcall.Unreachable(last.Err)
	case kind == byManagedIdentity && last.IsChallenge():
		return wait.Observation{Verdict: wait.Doubtful, Grace: observe.DefaultGrace, State: "managed identity failed",
			Detail: err.Error(),
			Hint: "Azure Arc's agent asks for a key file. To read it, run as a member of himds on Linux, " +
				"or of Hybrid Agent Extension Applications on Windows."}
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
	} else if !azure.IsTransient(last.Status) {
		seen.Doubt(propagationGrace, refusalHint(kind, *last, refused.Code))
	}
	return seen
}
