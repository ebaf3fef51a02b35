package azure

import (
	"net/http"
	"net/netip"
	"regexp"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
)

// How long a refusal may last before it fails a check.
const (
	ShortGrace       = time.Minute
	ReplicationGrace = 10 * time.Minute
	// Microsoft documents up to 10 minutes for a new role, and 15 for App Configuration.
	RoleGrace = 15 * time.Minute
)

// networkHint tells a firewall from a private endpoint by the address that answered.
func networkHint(reply probe.Reply, failure Error) message.Text {
	const refusal = "The service refuses this network, so a role would not help. "
	peer, err := netip.ParseAddrPort(reply.Peer)
	switch {
	case reply.Proxied:
		return refusal + "Requests go through a proxy: allow its address in the firewall, or add the host to " +
			"NO_PROXY to use a private endpoint."
	case err == nil && peer.Addr().IsPrivate():
		return refusal + message.Format("Its name resolves to the private address %s. "+
			"Check that this private endpoint is approved, "+
			"and is this resource's.", peer.Addr())
	case failure.Has("ForbiddenByConnection", "PublicNetworkAccessDisabled"):
		return refusal + message.Format("Its public access is off, and its name resolves to %s from here, which is "+
			"not a private endpoint. "+
			"Run from a network that has the endpoint, and check the private DNS zone's link.", peer.Addr())
	}
	return refusal + message.Format("Its name resolves to %s from here. Allow this machine in its firewall; "+
		"or, to use a private endpoint, check the private DNS zone's link.", peer.Addr())
}

// App Configuration has no code for it.
var firewallMessage = regexp.MustCompile(`(?i)network access policy|network security perimeter|` +
	`client address is not authorized|public network access is disabled`)

// IsMissingRole says that a role would cure the refusal, which is not that of a firewall, a proxy or a policy.
func IsMissingRole(reply probe.Reply) bool {
	if reply.Status != http.StatusForbidden {
		return false
	}
	failure := ReadError(reply)
	return !failure.isFirewall() && !reply.IsWebPage() && !failure.Has("RequestDisallowedByPolicy")
}

// A 404 with one of these codes is about the id's spelling, and says nothing of the resource.
func (e Error) isMistypedID() bool {
	return e.Has("SubscriptionNotFound", "MissingSubscription", "InvalidResourceType", "InvalidResourceNamespace")
}

func (e Error) isFirewall() bool {
	return e.Has("ForbiddenByFirewall", "ForbiddenByConnection", "AuthorizationFailure", "PublicNetworkAccessDisabled") ||
		firewallMessage.MatchString(e.Message)
}

// isGone says that the service itself reports the resource missing. ARM always gives its code or its header.
// Other hosts may not.
func (c Cloud) isGone(reply probe.Reply) bool {
	if (reply.Status != http.StatusNotFound && reply.Status != http.StatusGone) || reply.IsWebPage() {
		return false
	}
	failure := ReadError(reply)
	return !failure.isMistypedID() && (!c.Serves(reply.URL) || HasRequestID(reply) ||
		(failure.Code != "" && !failure.foreign))
}

// judgeError reads a reply that is not a 2xx. The signer is nil if no credential was sent.
func (c Cloud) judgeError(reply probe.Reply, signer *Signer) observe.Observation {
	if reply.Err != nil {
		return probe.Unreachable(reply.Err)
	}
	failure := ReadError(reply)
	seen := failure.observe(reply)
	permanent := func(grace time.Duration, hint message.Text) {
		seen.Doubt(grace, hint)
		seen.Permanent = true
	}

	switch status := reply.Status; {
	case IsTransient(status):
		seen.Throttled = failure.Has("ServerBusy") // Storage's word for it, with a 503
	case status == http.StatusUnauthorized && signer == nil:
		permanent(observe.DefaultGrace, "The host wants credentials, and ${anonymous} sends none.")
	case status == http.StatusUnauthorized && signer.refusals == 1:
		seen.Doubt(observe.DefaultGrace,
			"The token was refused. Check that the tenant, and ${scope} if it is set, are right for this target.")
	case status == http.StatusUnauthorized:
		permanent(observe.DefaultGrace,
			"A new token was refused too. Check that the tenant, and ${scope} if it is set, are right for this target.")
	case IsMissingRole(reply):
		seen.Doubt(RoleGrace, "The principal lacks a role for this. A new role assignment can take 15 minutes to work.")
	case status == http.StatusForbidden && failure.isFirewall():
		seen.Doubt(ReplicationGrace, networkHint(reply, failure))
	case status == http.StatusForbidden && reply.IsWebPage():
		permanent(observe.DefaultGrace,
			"A web page refused the request, so this is probably a proxy or a firewall, and not a missing role.")
	case status == http.StatusForbidden:
		permanent(ShortGrace, "An Azure policy forbids this request. The message names it.")
	case failure.isMistypedID():
		permanent(ShortGrace, "ARM does not know this subscription or type of resource. Check the spelling of the id.")
	case c.isGone(reply):
		seen.Doubt(ReplicationGrace, "It was not found. Check its name, and whatever should create it.")
	case status == http.StatusNotFound, status == http.StatusGone:
		seen.State += " that is not Azure's"
		seen.Doubt(ReplicationGrace,
			"The reply has no Azure error code or request id, so a proxy or gateway may have sent it. "+
				"Check the address and HTTPS_PROXY.")
	case reply.Redirect():
		permanent(observe.DefaultGrace, "Redirects are never followed. Check the address, and any proxy in front of it.")
	default:
		permanent(ShortGrace, "The request was refused. Check the address and the API version.")
	}
	return seen
}

// JudgeError reads an error reply to a request that the signer signed.
func (s *Signer) JudgeError(reply probe.Reply) observe.Observation {
	return s.client.Cloud.judgeError(reply, s)
}

// JudgeSuccess returns an observation for a 2xx whose body is an error and has no state, and nil for any other.
func (*Signer) JudgeSuccess(reply probe.Reply) *observe.Observation {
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
