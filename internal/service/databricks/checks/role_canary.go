package checks

import (
	"context"
	"net/http"

	"terraform-provider-readiness/internal/canary"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// CrossAccountRole is the canary that registers the role with the account, as databricks_mws_credentials will.
func (a Account) CrossAccountRole(arn string) *canary.Canary {
	return canary.New(&objectStore{session: a.Session, api: credentialAPI{a, arn}, known: map[string]string{}})
}

type credentialAPI struct {
	account Account
	roleARN string
}

func (api credentialAPI) path() string { return api.account.path("credentials") }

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

var roleRefused = databricks.AnyOf("credentials?.validation")

func (api credentialAPI) create(ctx context.Context, name string) (string, databricks.Response) {
	request := credentialConfiguration{Name: name}
	request.AWS.Role.ARN = api.roleARN
	var made credentialConfiguration
	register := databricks.Post(api.path(), request).Expecting(databricks.ObjectWith("credentials_id")).Outliving()
	got := api.account.do(ctx, register, &made)
	if got.Reply.Status == http.StatusBadRequest && got.ErrorMatches(roleRefused) {
		// A new role and a wrong one get the same reply.
		got.Permanent = false
		got.Doubt(databricks.AccessGrace,
			"Databricks cannot use the role. A new one usually works within a minute. Check that its trust policy lets "+
				"Databricks' AWS account assume it, that the external id there is the Databricks account id "+
				message.Plain(api.account.AccountID)+
				", and that the gate depends on the role's policy attachment.")
	}
	if made.Name != "" && made.Name != name {
		return "", got // It is not ours to delete.
	}
	return made.ID, got
}

// list reads a bare array, which no other API of Databricks' gives.
func (api credentialAPI) list(ctx context.Context) (map[string]string, databricks.Response) {
	got := api.account.do(ctx, databricks.Get(api.path(), nil).Expecting(databricks.ObjectWith()), nil)
	names := map[string]string{}
	var listed []credentialConfiguration
	if got.Reply.Success() && got.Reply.Decode(&listed) == nil && listed != nil {
		got.Observation = wait.Observation{Verdict: wait.Ready}
	}
	for _, configuration := range listed {
		names[configuration.ID] = configuration.Name
	}
	return names, got
}
