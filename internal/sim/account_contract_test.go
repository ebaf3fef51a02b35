package sim_test

import (
	"fmt"
	"strconv"
	"testing"

	sdk "github.com/databricks/databricks-sdk-go"
	"github.com/databricks/databricks-sdk-go/service/iam"
	"github.com/databricks/databricks-sdk-go/service/provisioning"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestTheSDKUsesTheAccount(t *testing.T) {
	console, ctx := testenv.Started(t, sim.NewAccount(sim.TLS())), t.Context()
	testenv.DNS.Set("accounts.example.test", "A 127.0.0.1")
	a := must(sdk.NewAccountClient(&sdk.Config{
		Host: console.Named("accounts.example.test"), AccountID: sim.AccountID, AuthType: "oauth-m2m",
		ClientID: sim.ClientID, ClientSecret: sim.ClientSecret,
		HTTPTransport: testenv.Transport(), RateLimitPerSecond: 1000,
	}))(t)
	register := func(arn string) (*provisioning.Credential, error) {
		return a.Credentials.Create(ctx, provisioning.CreateCredentialRequest{CredentialsName: "by-the-sdk",
			AwsCredentials: provisioning.CreateCredentialAwsCredentials{StsRole: &provisioning.CreateCredentialStsRole{RoleArn: arn}}})
	}

	_, err := register(sim.RoleARN + "-wrong")
	testenv.Contains(t, fmt.Sprint(err), "Failed credential validation checks")
	made := must(register(sim.RoleARN))(t)
	testenv.Equal(t, must(a.Credentials.List(ctx))(t)[0].AwsCredentials.StsRole.RoleArn, sim.RoleARN)
	must(a.Credentials.DeleteByCredentialsId(ctx, made.CredentialsId))(t)
	testenv.Equal(t, len(console.Credentials()), 0)

	workspace := must(strconv.ParseInt(sim.WorkspaceID, 10, 64))(t)
	testenv.Equal(t, must(a.MetastoreAssignments.GetByWorkspaceId(ctx, workspace))(t).MetastoreAssignment.MetastoreId,
		sim.MetastoreID)
	testenv.Equal(t, len(must(a.WorkspaceAssignment.ListAll(ctx,
		iam.ListWorkspaceAssignmentRequest{WorkspaceId: workspace}))(t)), 0)
	rule := must(a.NetworkConnectivity.GetPrivateEndpointRuleByNetworkConnectivityConfigIdAndPrivateEndpointRuleId(ctx,
		sim.NetworkID, sim.EndpointRule))(t)
	testenv.Equal(t, string(rule.ConnectionState)+" "+rule.VpcEndpointId, "ESTABLISHED vpce-0a")
}
