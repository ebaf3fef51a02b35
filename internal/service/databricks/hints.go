package databricks

import (
	"net/netip"
	"regexp"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
)

const (
	startingHint   = "The workspace is probably still starting, or having trouble. Databricks' status page may say which."
	throttledHint  = "The workspace, or a proxy in front of it, is throttling requests. Raise ${polling.min_interval} if this lasts."
	credentialHint = "The credentials were refused. Check that the token or secret is current, and is for this workspace."

	// InvalidGrantHint goes with InvalidGrant.
	InvalidGrantHint = "The credentials were refused. From Google, this means the key in google_credentials: check " +
		"that the key and its service account still exist, and this machine's clock. Otherwise check that the OIDC " +
		"token or the login is current."
)

var missingObject = regexp.MustCompile(`_DOES_NOT_EXIST$|_NOT_FOUND$`)

func namesMissingObject(reply httpcall.Reply) bool {
	code, text := parseError(reply)
	return code != "ENDPOINT_NOT_FOUND" && (missingObject.MatchString(code) ||
		(code == "NOT_FOUND" && strings.Contains(strings.ToLower(text), "does not exist")))
}

func notFoundHint(_ Target, reply httpcall.Reply) message.Text {
	if namesMissingObject(reply) {
		return "The workspace says that this does not exist. Check its name, and that the gate depends on what creates it."
	}
	return "The path or the object may be wrong, the API may not be offered here, or a proxy may have answered. " +
		"Check too that the host is the workspace's own address."
}

func accessHint(target Target, reply httpcall.Reply) message.Text {
	hint := message.Text("The workspace refused the caller. Check that the principal is in the workspace and may use this API.")
	if !IsOwnReply(reply) {
		hint = "The reply has none of Databricks' marks, so a proxy or a firewall may have sent it. " +
			"If not, check that the principal is in the workspace and may use this API."
	}
	if target.Host.IsAzure() && target.AzureResourceID == "" {
		hint += " Set ${azure_workspace_resource_id}, which admits an Azure principal that has never signed in."
	}
	return hint
}

func networkHint(_ Target, reply httpcall.Reply) message.Text {
	const refusal = "The workspace refuses this network"
	peer, err := netip.ParseAddrPort(reply.Peer)
	switch {
	case reply.Proxied:
		return refusal + ", and requests go through a proxy. Add the host to NO_PROXY, or allow the proxy's address."
	case err == nil && (peer.Addr().IsPrivate() || peer.Addr().IsLoopback()):
		return message.Format("%s, and its name resolves to the private address %s from here. "+
			"Check that the private endpoint is approved and is this workspace's, and the IP access list.", refusal,
			peer.Addr())
	}
	return message.Format("%s, and its name resolves to the public address %s from here. "+
		"Check the private DNS zone link, the IP access list and HTTPS_PROXY.", refusal, peer.Addr())
}
