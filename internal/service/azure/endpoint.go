package azure

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/wait"
)

// The scopes of services that put a request id on every reply. Any other scope may be the user's own app.
var (
	serviceScope = regexp.MustCompile(`(?i)^https://(management\.(core\.)?|vault\.)(azure|windows|usgovcloudapi|chinacloudapi)\.|` +
		`^https://([^/]+\.)?azconfig\.io/`)
	storageScope = regexp.MustCompile(`(?i)^https://(storage\.azure\.com/|[^/]+\.(blob|dfs|queue|table|file)\.core\.)`)
)

// isAzure says that the request went to one of those services. The signer is nil if no credential was sent.
func (c Cloud) isAzure(asked *url.URL, signer *Signer) bool {
	return c.Serves(asked) || (signer != nil && (serviceScope.MatchString(signer.scope) || storageScope.MatchString(signer.scope)))
}

// JudgeRedirect implements endpoint.Service. No redirect has a meaning of its own in Azure.
func (*Signer) JudgeRedirect(httpcall.Reply) *wait.Observation { return nil }

// JudgeAccepted implements endpoint.Service.
func (s *Signer) JudgeAccepted(asked *url.URL, reply httpcall.Reply, hasState, hasPattern bool) *wait.Observation {
	isStorage := storageScope.MatchString(s.scope)
	isAzure := s.client.Cloud.isAzure(asked, s)
	switch {
	case !reply.Success():
		return s.judgeListedStatus(reply, isAzure)
	case hasState, isStorage && HasRequestID(reply): // A blob may hold anything.
		return nil
	}
	if problem := s.JudgeSuccess(reply); problem != nil || !isAzure {
		return problem
	}
	if reply.IsWebPage() || (!HasRequestID(reply) && !hasPattern && !NamesAResource(reply)) {
		return new(reply.UnexpectedBody())
	}
	return nil
}

// An id is a path in ARM, and a URL in Key Vault.
var resourceID = regexp.MustCompile(`(?i)^(/(subscriptions|providers|tenants)/|https://[^/]+/(secrets|keys|certificates)/)`)

// NamesAResource says that the body is a resource, or a list of them. A gateway's JSON can have a name or an id too.
func NamesAResource(reply httpcall.Reply) bool {
	var fields struct {
		ID    string
		Value json.RawMessage
	}
	return reply.Decode(&fields) == nil && (resourceID.MatchString(fields.ID) || bytes.HasPrefix(fields.Value, []byte("[")))
}

func (s *Signer) judgeListedStatus(reply httpcall.Reply, isAzure bool) *wait.Observation {
	failure := ReadError(reply)
	isOwn := HasRequestID(reply) || (failure.Code != "" && !failure.foreign)
	switch {
	case isAzure && !isOwn, reply.IsWebPage() && !reply.Redirect():
		seen := failure.observe(reply)
		seen.State += " that is not the API's"
		seen.Doubt(ReplicationGrace, "The status is listed, but the reply is a web page or has no Azure error code or "+
			"request id, so a proxy or gateway may have sent it. Check the address and HTTPS_PROXY.")
		return &seen
	case reply.Status == http.StatusNotFound && failure.isMistypedID():
		return new(s.JudgeError(reply))
	}
	return nil
}
