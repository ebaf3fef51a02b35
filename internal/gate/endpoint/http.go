package endpoint

import (
	"crypto/tls"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/service/databricks"
	probes "terraform-provider-readiness/internal/service/endpoint"
	"terraform-provider-readiness/wait"
)

type authMethod string

const (
	authAzure      authMethod = "azure"
	authDatabricks authMethod = "databricks"
)

type httpCheck struct {
	name, method, body, secretBody config.Value[string]
	url                            config.Value[*url.URL]
	headers, secretHeaders         gate.Headers
	followRedirects, insecure      config.Value[bool]

	expectHeaders gate.Headers
	statuses      config.List[int]
	bodyRegex     config.Value[*regexp.Regexp]
	statePath     config.Value[*jsonpath.Path]
	errorPath     config.Value[*jsonpath.Path]
	states        gate.States

	roots, clientCert, clientKey, scope, serverName config.Value[string]
	auth                                            config.Value[authMethod]
}

func (c *httpCheck) arguments() []config.Argument {
	return []config.Argument{
		nameArgument(&c.name), rootsArgument(&c.roots),
		config.String(&c.url, "url", httpcall.ParseURL,
			"The address. It is saved in state, so keep secrets out of its query.").Required(),
		config.String(&c.method, "method", config.OneOf("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"),
			"Defaults to `GET`. The request is repeated on every attempt."),
		c.headers.Argument("headers", "Headers. They are saved in state."),
		c.secretHeaders.Argument("headers_wo", "Secret headers.").WriteOnly(),
		config.String(&c.body, "body", config.Verbatim, "The body. If it is JSON, the content type says so by default."),
		config.String(&c.secretBody, "body_wo", config.Verbatim, "The body, if it holds a secret.").WriteOnly(),
		config.Ints(&c.statuses, "status", config.HTTPStatus, "The statuses that pass. Defaults to any 2xx.").NonEmpty(),
		c.expectHeaders.Argument("expect_headers",
			"Headers that the reply must have, each with its exact value. Names match in any letter case."),
		config.String(&c.serverName, "server_name", hostName,
			"The TLS name to send, and to expect in the certificate. "+
				"Defaults to the URL's host, or for an IP address to the name in a `Host` header."),
		config.Bool(&c.insecure, "insecure",
			"Do not check the server's certificate. It is refused beside any credential, and beside `ca_pem`."),
		config.String(&c.bodyRegex, "body_regex", config.Regexp, "A pattern that the body must match, in RE2 syntax."),
		config.String(&c.statePath, "state_path", jsonpath.Parse,
			"Where the JSON body keeps its state, in JMESPath. It needs `states`."),
		c.states.Argument("In a list, every element must be ready."),
		config.String(&c.errorPath, "error_path", jsonpath.Parse,
			"Where the JSON body says why it is not ready, in JMESPath. Defaults to the usual fields of Databricks and ARM.").
			Changing(config.HowToWait),
		config.Bool(&c.followRedirects, "follow_redirects",
			"Follow up to 10. No header, credential, client certificate or secret body goes to another origin."),
		config.String(&c.clientCert, "client_cert_pem", config.WithoutBOM, "A client certificate, as PEM."),
		config.String(&c.clientKey, "client_key_pem_wo", config.WithoutBOM, "Its private key, as PEM.").WriteOnly(),
		config.String(&c.auth, "auth", config.OneOf(authAzure, authDatabricks),
			"Sign in with the provider's `azure` or `databricks` credentials."),
		config.String(&c.scope, "scope", gate.TokenScope, "The token's scope, for `auth = \"azure\"`."),
	}
}

// header joins the entry's headers and the gate's shared secret ones. It also returns the secret ones alone.
func (c httpCheck) header(shared http.Header) (all, secret http.Header) {
	all, secret = c.headers.Header(), shared.Clone()
	maps.Copy(secret, c.secretHeaders.Header())
	maps.Copy(all, secret)
	return all, secret
}

func (c httpCheck) certificates() ([]tls.Certificate, error) {
	if !c.clientCert.IsKnown() || !c.clientKey.IsKnown() {
		return nil, nil
	}
	pair, err := tls.X509KeyPair([]byte(c.clientCert.Get()), []byte(c.clientKey.Get()))
	return []tls.Certificate{pair}, err
}

func (c httpCheck) validate(entry config.Node, shared http.Header) {
	c.headers.ValidateSaved("Move it to headers_wo.")
	c.secretHeaders.Validate()
	c.states.Validate()
	c.secretBody.ConflictsWith(c.body.Node)
	if _, err := c.certificates(); err != nil {
		c.clientCert.Errorf("it does not make a pair with client_key_pem_wo: %v", err)
	} else if !c.clientCert.IsUnknown() && !c.clientKey.IsUnknown() && c.clientCert.IsNull() != c.clientKey.IsNull() {
		entry.Errorf("client_cert_pem and client_key_pem_wo go together")
	}
	c.validateExpectation()
	c.expectHeaders.Validate()
	c.validateCredentials(shared)
	c.validateTLS(shared)
}

func (c httpCheck) validateTLS(shared http.Header) {
	const noTLS = "the URL is plain HTTP, which has no certificate. Use https://, or remove this"
	plain := c.url.Get() != nil && c.url.Get().Scheme != "https"
	if plain && c.serverName.IsKnown() {
		c.serverName.Errorf(noTLS)
	}
	switch credential := c.credential(shared); {
	case !c.insecure.Get():
	case plain:
		c.insecure.Errorf(noTLS)
	case credential != "":
		c.insecure.Errorf("the credential in %s would go to a server that nothing has verified. "+
			"Remove insecure, and trust the server with ca_pem and server_name", credential)
	case c.roots.IsKnown():
		c.insecure.Errorf("ca_pem would be ignored. Remove one of the two")
	}
}

// credential names an argument that is known to hold one, if any does.
func (c httpCheck) credential(shared http.Header) string {
	switch {
	case c.auth.IsKnown():
		return "auth"
	case len(c.secretHeaders.Entries) > 0:
		return "headers_wo"
	case len(shared) > 0:
		return "the gate's headers_wo"
	case c.secretBody.IsKnown():
		return "body_wo"
	case c.clientCert.IsKnown():
		return "client_cert_pem"
	}
	for _, name := range slices.Sorted(maps.Keys(c.headers.Entries)) {
		if redact.IsCredentialHeader(name) {
			return "the header " + name
		}
	}
	return ""
}

func (c httpCheck) validateExpectation() {
	c.states.GoWith(c.statePath.Node)
	if c.method.Get() == http.MethodHead && (c.statePath.IsKnown() || c.errorPath.IsKnown() || c.bodyRegex.IsKnown()) {
		c.method.Errorf("a HEAD reply has no body to read. Use GET")
	}
}

func (c httpCheck) validateCredentials(shared http.Header) {
	header, secret := c.header(shared)
	auth, target := c.auth.Get(), c.url.Get()
	inClear := target != nil && !httpcall.Confidential(target)
	switch {
	case auth == authAzure && c.scope.IsNull():
		c.auth.Errorf("azure needs a scope, such as https://vault.azure.net/.default")
	case c.scope.IsKnown() && auth != authAzure && !c.auth.IsUnknown():
		c.scope.Errorf(`it goes only with auth = "azure"`)
	case auth != "" && header["Authorization"] != nil:
		c.auth.Errorf("it would replace the Authorization header. Remove one of the two")
	case auth != "" && inClear:
		c.url.Errorf("%v", httpcall.RequireConfidential(target))
	case inClear && (len(secret) > 0 || c.secretBody.IsKnown() || header["Authorization"] != nil):
		c.url.Warn("A secret is sent over plain HTTP",
			message.Format("Anyone on the way to %s can read it. Use https:// if you can.", target.Host))
	}
}

func (c httpCheck) probe(r *run) (wait.Probe, error) {
	header, secret := c.header(r.secretHeaders)
	for name := range secret {
		r.env.Secrets.AddCredential(secret.Get(name))
	}
	r.env.Secrets.AddBody(c.secretBody.Get())
	wanted := probes.HTTP{
		Request:    httpcall.Request{Method: c.method.Or(http.MethodGet), URL: c.url.Get(), Header: header},
		SecretBody: c.secretBody.IsKnown(), FollowRedirects: c.followRedirects.Get(),
		ServerName: c.serverName.Get(), Insecure: c.insecure.Get(), ExpectHeaders: c.expectHeaders.Header(),
		Statuses: c.statuses.Values(), BodyRegex: c.bodyRegex.Get(), StatePath: c.statePath.Get(), States: c.states.Table(),
		ErrorPath: c.errorPath.Get(),
		// Azure's shapes of error are also those of most other APIs.
		ErrorCodes: func(reply httpcall.Reply) []string { return azure.ReadError(reply).Codes() },
	}
	if body := c.body.Or(c.secretBody.Get()); body != "" {
		if wanted.Body = []byte(body); json.Valid(wanted.Body) && header.Get("Content-Type") == "" {
			header.Set("Content-Type", "application/json")
		}
	}
	if err := c.signIn(r, &wanted); err != nil {
		return nil, err
	}
	client, err := r.clientTrusting(c.roots.Get())
	if err == nil {
		client.Certificates, err = c.certificates()
	}
	return wanted.Probe(client), err
}

func (c httpCheck) signIn(r *run, wanted *probes.HTTP) error {
	switch c.auth.Get() {
	case authAzure:
		credential, err := r.env.Azure()
		if err != nil {
			return err
		}
		signer := credential.Client.Signer(c.scope.Get())
		wanted.Signer, wanted.Service = signer, azureService{signer}
	case authDatabricks:
		host, err := databricks.ParseHost(c.url.Get().String())
		if err != nil {
			return err
		}
		session, err := r.env.Databricks(databricks.Target{Host: host})
		if err != nil {
			return err
		}
		wanted.Signer, wanted.Service = session, session
		r.warnings = append(r.warnings, session.Withheld)
	}
	return nil
}

type azureService struct{ *azure.Signer }

// JudgeError keeps waiting on what an endpoint may answer while it starts, such as a 404. Only a refusal of the caller gets a grace.
func (s azureService) JudgeError(reply httpcall.Reply) wait.Observation {
	seen := s.Signer.JudgeError(reply)
	if reply.Status != http.StatusUnauthorized && reply.Status != http.StatusForbidden {
		seen.Verdict, seen.Hint, seen.Permanent = wait.Pending, "", false
	}
	return seen
}
