package azure

import (
	"net/http"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// How long a refusal may last before it fails a check.
const (
	ShortGrace       = time.Minute
	ReplicationGrace = 10 * time.Minute
	// Microsoft documents up to 10 minutes for a new role, and 15 for App Configuration.
	RoleGrace = 15 * time.Minute
)

// A 404 with one of these codes is about the id's spelling, and says nothing of the resource.
func (e Error) isMistypedID() bool {
	return e.Has("SubscriptionNotFound", "MissingSubscription", "InvalidResourceType", "InvalidResourceNamespace")
}

// isGone says that the service itself reports the resource missing. Azure's services always give their code or
// their header. Other hosts may not.
func (c Cloud) isGone(reply httpcall.Reply, signer *Signer) bool {
	if (reply.Status != http.StatusNotFound && reply.Status != http.StatusGone) || reply.IsWebPage() {
		return false
	}
	failure := ReadError(reply)
	return !failure.isMistypedID() && (!c.isAzure(reply.URL, signer) || HasRequestID(reply) ||
		(failure.Code != "" && !failure.foreign))
}

// judgeError reads a reply that is not a 2xx. The signer is nil if no credential was sent.
func (c Cloud) judgeError(reply httpcall.Reply, signer *Signer) wait.Observation {
	if reply.Err != nil {
		return httpcall.Unreachable(reply.Err)
	}
	failure := ReadError(reply)
	seen := failure.observe(reply)
	permanent := func(grace time.Duration, hint message.Text) {
		seen.Doubt(grace, hint)
		seen.Permanent = true
	}

	switch status, cause := reply.Status, CauseOf(reply); {
	case IsTransient(status):
		seen.Throttled = failure.Has("ServerBusy") // Storage's word for it, with a 503
	case cause == Network: // A new firewall rule or private endpoint takes time too.
		seen.Doubt(RoleGrace, networkHint(reply, failure))
	case status == http.StatusUnauthorized && signer == nil:
		permanent(observe.DefaultGrace, "The host wants credentials, and ${anonymous} sends none.")
	case signer == nil && (cause == MissingRole || IsUnexplained(reply)):
		seen.Doubt(RoleGrace, "Likely causes are a firewall or proxy, and that ${anonymous} sends no credentials.")
	case cause == MissingRole, cause == UnmetCondition, IsUnexplained(reply):
		seen.Doubt(RoleGrace, causeHints[cause])
	case status == http.StatusUnauthorized && cause == Disabled:
		permanent(observe.DefaultGrace, causeHints[cause])
	case status == http.StatusUnauthorized && signer.refusals.Load() == 1:
		seen.Doubt(observe.DefaultGrace,
			"The token was refused. Check that the tenant, and ${scope} if it is set, are right for this target.")
	case status == http.StatusUnauthorized:
		permanent(observe.DefaultGrace,
			"A new token was refused too. Check that the tenant, and ${scope} if it is set, are right for this target.")
	case status == http.StatusForbidden && reply.IsWebPage():
		permanent(observe.DefaultGrace,
			"A web page refused the request. Likely senders are a proxy or a firewall, a sign-in page, and a stopped web app.")
	case status == http.StatusForbidden && failure.Has("RequestDisallowedByPolicy"):
		permanent(ShortGrace, causeHints[cause])
	case status == http.StatusForbidden:
		permanent(RoleGrace, causeHints[cause])
	case failure.Has("SubscriptionNotFound"):
		permanent(ShortGrace, "ARM does not know this subscription. Check the spelling of the id, the tenant and the cloud.")
	case failure.isMistypedID():
		permanent(ShortGrace, "ARM does not know this kind of id. Check the spelling of the id, and the API version.")
	case c.isGone(reply, signer):
		seen.Doubt(ReplicationGrace, "It was not found. Check its name, and whatever should create it.")
	case status == http.StatusNotFound, status == http.StatusGone:
		seen.State += " that is not Azure's"
		seen.Doubt(ReplicationGrace,
			"The reply has no Azure error code or request id, so a proxy or gateway may have sent it. "+
				"Check the address and HTTPS_PROXY.")
	case reply.Redirect():
		permanent(observe.DefaultGrace, "Redirects are never followed. Check the address, and any proxy in front of it.")
	default:
		permanent(ShortGrace, refusalHint(failure))
	}
	return seen
}

// refusalHint is for a status that says little by itself, such as 400 or 409.
func refusalHint(failure Error) message.Text {
	switch cause := failure.cause(); {
	case cause == Policy, cause == Disabled, cause == DenyAssignment:
		return causeHints[cause]
	case failure.Has("InvalidApiVersionParameter", "MissingApiVersionParameter", "InvalidApiVersion", "UnsupportedApiVersion"):
		return "The service does not accept this API version. Check it against the message."
	case failure.Has("MissingSubscriptionRegistration"):
		return "The subscription is not registered for this resource provider. Register the one that the message names."
	case failure.Has("ScopeLocked"):
		return "A management lock blocks this request. The message names its scope."
	}
	return "The request was refused. If the reply does not say why, check the address, the API version and the resource's state."
}

// JudgeError reads an error reply to a request that the signer signed.
func (s *Signer) JudgeError(reply httpcall.Reply) wait.Observation {
	return s.client.Cloud.judgeError(reply, s)
}

// JudgeSuccess returns an observation for a 2xx whose body is an error and has no state, and nil for any other.
func (*Signer) JudgeSuccess(reply httpcall.Reply) *wait.Observation {
	failure := TopLevelError(reply)
	if _, word := StandardState(reply); failure.IsEmpty() || word != nil {
		return nil
	}
	seen := failure.observe(reply)
	seen.Doubt(observe.DefaultGrace, "The reply has a success status, but its body is an error.")
	return &seen
}

// IsTransient says that the status asks for another try.
func IsTransient(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
}
