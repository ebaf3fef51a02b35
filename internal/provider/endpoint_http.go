package provider

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"terraform-provider-readiness/internal/databricks"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

var httpAttributes = attributes{
	"name":              checkNameAttribute,
	"url":               neededText("The address. It is saved in state, so keep secrets out of its query."),
	"method":            optionalText("Defaults to `GET`. The request is repeated on every attempt."),
	"headers":           optionalMap("Headers. They are saved in state."),
	"headers_wo":        secretMap("Secret headers."),
	"body":              optionalText("The body. If it is JSON, the content type says so by default."),
	"body_wo":           secretText("The body, if it holds a secret."),
	"status":            optionalStatuses("The statuses that pass. Defaults to any 2xx."),
	"body_regex":        optionalText("A pattern that the body must match, in RE2 syntax."),
	"state_path":        optionalText("Where the JSON body keeps its state, in JMESPath. It needs `states`."),
	"states":            statesAttribute("In a list, every element must be ready."),
	"follow_redirects":  optionalFlag("Follow up to 10. No header, credential, client certificate or secret body goes to another origin."),
	"ca_pem":            caAttribute,
	"client_cert_pem":   optionalText("A client certificate, as PEM."),
	"client_key_pem_wo": secretText("Its private key, as PEM."),
	"auth":              optionalText("Sign in with the provider's `azure` or `databricks` credentials."),
	"scope":             optionalText("The token's scope, for `auth = \"azure\"`."),
}

type httpCheck struct {
	probe.Endpoint
	secretHeaders      http.Header
	certificates       []tls.Certificate
	roots, auth, scope string
}

func readHTTPCheck(entry, sharedSecrets arg) httpCheck {
	c := httpCheck{
		Endpoint: probe.Endpoint{
			Request: probe.Request{
				URL:    parse(entry.needed("url"), probe.ParseURL),
				Method: cmp.Or(parse(entry.field("method"), oneOf("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")), http.MethodGet),
				Header: readPublicHeaders(entry.field("headers"), "Move it to headers_wo."),
			},
			SecretBody:      entry.field("body_wo").present(),
			FollowRedirects: entry.field("follow_redirects").flag(),
			Statuses:        statusCodes(entry.field("status")),
			BodyRegex:       parse(entry.field("body_regex"), regex),
			StatePath:       parse(entry.field("state_path"), probe.ParsePath),
			States:          readStates(entry.field("states")),
		},
		secretHeaders: readHeaders(sharedSecrets),
		certificates:  readClientCertificate(entry),
		roots:         parse(entry.field("ca_pem"), certificates),
		auth:          parse(entry.field("auth"), oneOf("azure", "databricks")),
		scope:         parse(entry.field("scope"), tokenScope),
	}
	maps.Copy(c.secretHeaders, readHeaders(entry.field("headers_wo")))
	maps.Copy(c.Header, c.secretHeaders)

	entry.exclusive("body", "body_wo")
	if body := entry.field("body").text() + entry.field("body_wo").text(); body != "" {
		if c.Body = []byte(body); json.Valid(c.Body) && c.Header.Get("Content-Type") == "" {
			c.Header.Set("Content-Type", "application/json")
		}
	}
	c.validateExpectation(entry)
	c.validateCredentials(entry)
	return c
}

func readClientCertificate(entry arg) []tls.Certificate {
	certificate, key := entry.field("client_cert_pem"), entry.field("client_key_pem_wo")
	switch {
	case certificate.unknown() || key.unknown() || (!certificate.given() && !key.given()):
		return nil
	case certificate.given() != key.given():
		entry.refuse("client_cert_pem and client_key_pem_wo go together")
		return nil
	}
	pair, err := tls.X509KeyPair([]byte(certificate.text()), []byte(key.text()))
	if err != nil {
		certificate.refuse("it does not make a pair with client_key_pem_wo: %v", err)
	}
	return []tls.Certificate{pair}
}

func (c httpCheck) validateExpectation(entry arg) {
	path, states := entry.field("state_path"), entry.field("states")
	switch {
	case states.present() && !path.given():
		states.refuse("it needs state_path, to say where the state is")
	case path.present() && states.fullyKnown() && !slices.Contains(slices.Collect(maps.Values(c.States)), wait.Ready):
		path.refuse("no word is ready, so the gate could never open. Add states = { ready = [...] }")
	case c.Method == http.MethodHead && (c.StatePath != nil || c.BodyRegex != nil):
		entry.field("method").refuse("a HEAD reply has no body to read. Use GET")
	}
}

func (c httpCheck) validateCredentials(entry arg) {
	auth, scope := entry.field("auth"), entry.field("scope")
	exposed := c.URL != nil && !probe.Confidential(c.URL)
	switch {
	case c.auth == "azure" && !scope.given():
		auth.refuse("azure needs a scope, such as https://vault.azure.net/.default")
	case scope.present() && c.auth != "azure" && !auth.unknown():
		scope.refuse(`it goes only with auth = "azure"`)
	case c.auth != "" && c.Header["Authorization"] != nil:
		auth.refuse("it would replace the Authorization header. Remove one of the two")
	case c.auth != "" && exposed:
		entry.field("url").refuse("%v", probe.RequireConfidential(c.URL))
	case exposed && (len(c.secretHeaders) > 0 || c.SecretBody || c.Header["Authorization"] != nil):
		entry.field("url").caution("A secret is sent over plain HTTP", "Anyone on the way to "+c.URL.Host+" can read it. Use https:// if you can.")
	}
}

func (c httpCheck) probe(run *endpointRun) (wait.Probe, error) {
	env := run.env
	for name := range c.secretHeaders {
		env.secrets.AddCredential(c.secretHeaders.Get(name))
	}
	if c.SecretBody {
		env.secrets.AddBody(string(c.Body))
	}
	switch c.auth {
	case "azure":
		credential, err := env.azure()
		if err != nil {
			return nil, err
		}
		c.Signer = credential.Signer(c.scope)
	case "databricks":
		host, err := databricks.ParseHost(c.URL.String())
		if err != nil {
			return nil, err
		}
		session, err := env.openDatabricks(databricks.Target{Host: host})
		if err != nil {
			return nil, err
		}
		c.Signer, c.Explain = session, session.JudgeError
		run.warnings = append(run.warnings, session.Withheld)
	}
	client, err := trusting(run.client, c.roots)
	client.Certificates = c.certificates
	return client.HTTP(c.Endpoint), err
}
