package databricks

import (
	"context"
	"net/http"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// CrossAccountRole is the canary that registers the role with the account, as databricks_mws_credentials will.
func (s *Session) CrossAccountRole(arn string) *canary.Canary {
	return canary.New(&objectStore{session: s, api: credentialAPI{arn}, known: map[string]string{}})
}

type credentialAPI struct{ roleARN string }

func (credentialAPI) path(s *Session) string { return s.accountPath("credentials") }

func (credentialAPI) noun() string { return "the credential configurations" }

type credentialConfiguration struct {
	ID   string `json:"credentials_id,omitempty"`
	Name string `json:"credentials_name"`
	AWS  struct {
		Role struct {
			ARN string `json:"role_arn"`
		} `json:"sts_role"`
	} `json:"aws_credentials"`
}

var roleRefused = anyOf("credential validation")

func (api credentialAPI) create(ctx context.Context, s *Session, name string) (string, response) {
	request := credentialConfiguration{Name: name}
	request.AWS.Role.ARN = api.roleARN
	var made credentialConfiguration
	got := s.doOnAccount(ctx, post(api.path(s), request).outliving(), &made)
	if got.reply.Status == http.StatusBadRequest && got.errorMatches(roleRefused) {
		// A new role and a wrong one get the same reply.
		got.Permanent = false
		got.Doubt(accessGrace, "Databricks cannot use the role. A new one usually works within a minute. Check that its trust policy lets "+
			"Databricks' AWS account assume it, that the external id there is the Databricks account id "+message.Plain(s.AccountID)+
			", and that the gate depends on the role's policy attachment.")
	}
	if made.Name != "" && made.Name != name {
		return "", got // It is not ours to delete.
	}
	return made.ID, got
}

// list reads a bare array, which no other API of Databricks' gives.
func (api credentialAPI) list(ctx context.Context, s *Session) (map[string]string, response) {
	got, names := s.doOnAccount(ctx, get(api.path(s), nil).expecting(&shape{}), nil), map[string]string{}
	var listed []credentialConfiguration
	if got.reply.Success() && got.reply.Decode(&listed) == nil && listed != nil {
		got.Observation = observe.Observation{Verdict: wait.Ready}
	}
	for _, configuration := range listed {
		names[configuration.ID] = configuration.Name
	}
	return names, got
}
