package auth

import (
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
)

const noFederation = "No federated credential of the application matches the token. Check its issuer, subject and audience"

// passingErrors also occur while a new application, secret or federation propagates.
var passingErrors = map[string]message.Text{
	"AADSTS7000215": "The client secret was not accepted. Check that it is the secret's value, and not its id",
	"AADSTS700016":  "The tenant has no such application. Check the client id and the tenant",
	"AADSTS7000229": "The application has no service principal in this tenant. Check the tenant, or create one",
	"AADSTS700027":  "The certificate was not accepted. Check that it is registered on the application, and has not expired",
	"AADSTS500011":  "The tenant does not know the service that the token is for. Check the scope and the cloud",
	"AADSTS70021":   noFederation,
	"AADSTS70025":   noFederation,
	"AADSTS700211":  noFederation,
	"AADSTS700212":  noFederation,
	"AADSTS700213":  noFederation,
}

// refusalHint is for a refusal that may pass. Only a reply with Entra's code is known to be about the credential.
func refusalHint(kind authMethod, reply httpcall.Reply, code string) message.Text {
	const lag = "; a new one can take minutes to work."
	refused := message.Format("%s refused the sign-in by %s. ", reply.URL.Host, kind)
	switch cause, known := passingErrors[code]; {
	case known:
		return refused + cause + lag
	case reply.IsWebPage() || reply.Redirect():
		return message.Format("The sign-in at %s got a web page or a redirect. "+
			"Likely causes are a proxy or a firewall, and a wrong address.", reply.URL.Host)
	case kind == byManagedIdentity:
		return refused + "Check that this machine has the identity, and the client id of a user-assigned one" + lag
	case kind == byOIDCRequest && !entraCode.MatchString(code):
		return refused + "Check that the job may request an OIDC token, the request's URL and token, and any proxy."
	case code == "":
		return refused + "The reply has no error code. Check the address and any proxy, then the tenant and the credential."
	}
	return refused + "Check the tenant, the client id and the credential" + lag
}

// cliHint reads az's own text, since the SDK has no type or code for its errors.
func cliHint(err error) message.Text {
	const lead = "No other Azure credentials were found, so the Azure CLI was used. "
	if hint, known := permanentErrors[entraCode.FindString(err.Error())]; known {
		return lead + hint
	}
	switch text := err.Error(); {
	case strings.Contains(text, "az login"):
		return lead + "Run az login, or set the ARM_* variables."
	case strings.Contains(text, "not found on path"):
		return lead + "It is not on the PATH. Run az login after you install it, or set the ARM_* variables."
	}
	return lead + "Likely causes are an expired login, another tenant and the network. Try az account get-access-token."
}
