package azure

import (
	"net/http"
	"net/netip"
	"regexp"
	"slices"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
)

// Cause is why a service says that it refused a request.
type Cause int

// The causes that a reply can show.
const (
	UnknownCause Cause = iota
	MissingRole
	UnmetCondition
	DenyAssignment
	Network
	Policy
	Disabled
	BadToken
)

type sign struct {
	cause         Cause
	code, message *regexp.Regexp
}

func inCode(cause Cause, pattern string) sign {
	return sign{cause: cause, code: regexp.MustCompile("(?i)" + pattern)}
}

func inMessage(cause Cause, pattern string) sign {
	return sign{cause: cause, message: regexp.MustCompile("(?i)" + pattern)}
}

// The first sign that fits wins. Messages quote the names of resources, actions and policies, so a telling code comes before
// them, and they are matched by phrases.
var signs = []sign{
	inCode(Policy, `^RequestDisallowedByPolicy$|^ForbiddenByGovernancePolicy$`),
	inCode(DenyAssignment, `^DenyAssignment`),
	inMessage(DenyAssignment, `(because of|denied by|due to) (the |a )?deny assignment`),
	inMessage(UnmetCondition, `ABAC condition`),
	inCode(MissingRole, `^(Linked)?AuthorizationFailed$|^AuthorizationPermissionMismatch$|^ForbiddenByRbac$`),
	// AuthorizationFailure is Storage's code for its firewall.
	inCode(Network, `^AuthorizationFailure$|^ForbiddenBy(Firewall|Connection)$|SourceIP|PublicNetworkAccess|`+
		`(Ip(Address)?|Network)(Is)?(NotAuthorized|NotAllowed|Rejected|Forbidden|Denied|Blocked)|(Blocked|Denied)ByFirewall`),
	inCode(Disabled, `(Account|Subscription|Vault|Secret|Key|Certificate|Container|Resource)(Is)?Disabled|DisabledSubscription`),
	inMessage(Network, `network (access policy|security perimeter)|firewall (rule|setting)s?\b|by (the |a |your )?firewall\b|`+
		`public (network )?access (is|has been) (disabled|denied)|\bIP has been prevented|`+
		`(client address|\bIP( address)?)\W+([\da-f.:]+\W+)?(is )?not (allowed|authorized)`),
	inMessage(Disabled, `\b(account|subscription|vault)( '[^']*')? (is|has been) disabled`),
	inMessage(MissingRole, `(does not|doesn't) have ([\w/.,']+ ){0,4}(permissions?|authorization)\b|`+
		`does not have access to API|lacks the required data action|claim\(s\) are required|`+
		`caller is not authorized to perform action|(required|missing) (\w+ ){0,2}RBAC permission|`+
		`insufficient (privileges|permissions)`),
	inCode(MissingRole, `^Insufficient(Access|Permissions?|Privileges)|^Authorization_RequestDenied$`),
	inCode(BadToken, `^(AuthenticationFailed|InvalidAuthentication\w+|ExpiredAuthenticationToken)$`),
}

func (e Error) cause() Cause {
	for _, s := range signs {
		if (s.code != nil && slices.ContainsFunc(e.Codes(), s.code.MatchString)) ||
			(s.message != nil && s.message.MatchString(e.Message)) {
			return s.cause
		}
	}
	if slices.Contains(e.InnerCodes, "AccessDenied") { // A vault's access policy. As an outer code it can mean anything.
		return MissingRole
	}
	return UnknownCause
}

// CauseOf reads a 401 or 403. Some services refuse a network or a missing role with either.
func CauseOf(reply httpcall.Reply) Cause {
	if (reply.Status != http.StatusUnauthorized && reply.Status != http.StatusForbidden) || reply.IsWebPage() {
		return UnknownCause
	}
	failure := ReadError(reply)
	if failure.Message == "" { // Some services answer in plain text, or in JSON of their own.
		failure.Message = reply.Excerpt()
	}
	return failure.cause()
}

// IsUnexplained says that the reply is a 403 which shows no cause, and is not a web page.
func IsUnexplained(reply httpcall.Reply) bool {
	return reply.Status == http.StatusForbidden && !reply.IsWebPage() && CauseOf(reply) == UnknownCause
}

var causeHints = map[Cause]message.Text{
	UnknownCause: "Likely causes are a missing role, a firewall or proxy, and a disabled resource. " +
		"A new role assignment can take 15 minutes to work.",
	MissingRole: "The principal lacks a role for this, or the request names the wrong scope. " +
		"A new role assignment can take 15 minutes to work.",
	UnmetCondition: "The principal's role has a condition that this request does not meet. Check the role assignment's condition.",
	DenyAssignment: "A deny assignment blocks this request, and beats every role. Exclude the principal from it.",
	Policy:         "An Azure policy forbids this request. The message names it.",
	Disabled:       "The service says that the resource or its subscription is disabled, so a role would not help. Enable it.",
	BadToken:       "The service did not accept the credential. Check that the tenant and the cloud are right for this target.",
}

// networkHint tells a firewall from a private endpoint by the address that answered.
func networkHint(reply httpcall.Reply, failure Error) message.Text {
	const refusal = "The service refuses this network, so a role would not help. "
	peer, err := netip.ParseAddrPort(reply.Peer)
	switch {
	case reply.Proxied:
		return refusal + "Requests go through a proxy: allow its address in the firewall, or add the host to " +
			"NO_PROXY to use a private endpoint."
	case err == nil && peer.Addr().IsPrivate():
		return refusal + message.Format("Its name resolves to the private address %s. "+
			"If that is a private endpoint, check that it is approved, and is this resource's.", peer.Addr())
	case failure.Has("ForbiddenByConnection", "PublicNetworkAccessDisabled", "PublicNetworkAccessDenied") ||
		publicAccessOff.MatchString(failure.Message):
		return refusal + message.Format("Its public access is off, and its name resolves to %s from here, which is "+
			"not a private endpoint. "+
			"Run from a network that has the endpoint, and check the private DNS zone's link.", peer.Addr())
	}
	return refusal + message.Format("Its name resolves to %s from here. Allow this machine in its firewall; "+
		"or, to use a private endpoint, check the private DNS zone's link.", peer.Addr())
}

var publicAccessOff = regexp.MustCompile(`(?i)public (network )?access (is|has been) disabled`)
