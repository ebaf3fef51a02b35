package sim_test

import (
	"errors"
	"strings"
	"testing"

	sdk "github.com/databricks/databricks-sdk-go"
	"github.com/databricks/databricks-sdk-go/service/catalog"
	"github.com/databricks/databricks-sdk-go/service/compute"
	"github.com/databricks/databricks-sdk-go/service/files"
	"github.com/databricks/databricks-sdk-go/service/iam"
	"github.com/databricks/databricks-sdk-go/service/settings"
	"github.com/databricks/databricks-sdk-go/service/workspace"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestTheSDKReadsASettingAndValidatesInlineCredentials(t *testing.T) {
	w, ctx := typedClient(t, testenv.Workspace(t), sim.ClientSecret), t.Context()
	testenv.Equal(t, must(w.Settings.DisableLegacyDbfs().Get(ctx, settings.GetDisableLegacyDbfsRequest{}))(t).SettingName,
		"default")

	role := &catalog.AwsIamRoleRequest{RoleArn: "arn:aws:iam::1:role/lake"}
	for _, request := range []catalog.ValidateStorageCredential{
		{AwsIamRole: role, Url: "s3://b"},
		{AzureManagedIdentity: &catalog.AzureManagedIdentityRequest{AccessConnectorId: "/subscriptions/s"}, Url: "abfss://b"},
	} {
		testenv.Equal(t, must(w.StorageCredentials.Validate(ctx, request))(t).Results[0].Result, catalog.ValidationResultResultPass)
	}
	for _, request := range []catalog.ValidateStorageCredential{{Url: "s3://b"},
		{AwsIamRole: role, StorageCredentialName: "c", Url: "s3://b"}} {
		_, err := w.StorageCredentials.Validate(ctx, request)
		testenv.Equal(t, errors.Is(err, sdk.ErrInvalidParameterValue), true)
	}
}

func TestTheSDKWritesAndReadsContents(t *testing.T) {
	ws := testenv.Workspace(t)
	w, ctx := typedClient(t, ws, sim.ClientSecret), t.Context()

	script := must(w.GlobalInitScripts.Create(ctx, compute.GlobalInitScriptCreateRequest{Name: "script", Script: "eA=="}))(t)
	testenv.NoError(t, w.Dbfs.Put(ctx, files.Put{Path: "/a", Contents: "eA=="}))
	testenv.NoError(t, w.Workspace.Import(ctx, workspace.Import{Path: "/b", Content: "eA=="}))
	testenv.Equal(t, strings.Join(ws.Written(), " "), "dbfs:/a script workspace:/b")
	testenv.Equal(t, must(w.GlobalInitScripts.ListAll(ctx))(t)[0].Name, "script")
	testenv.NoError(t, w.GlobalInitScripts.DeleteByScriptId(ctx, script.ScriptId))
	testenv.NoError(t, w.Dbfs.Delete(ctx, files.Delete{Path: "/a"}))
	testenv.NoError(t, w.Workspace.Delete(ctx, workspace.Delete{Path: "/b"}))
	testenv.Equal(t, len(ws.Written()), 0)

	_, err := w.Dbfs.GetStatusByPath(ctx, "/a")
	testenv.Equal(t, errors.Is(err, sdk.ErrResourceDoesNotExist), true)
	ws.AddLocalGroup("local")
	local := must(w.GroupsV2.ListAll(ctx, iam.ListGroupsRequest{Filter: `displayName eq "local"`, Attributes: "id,meta"}))(t)
	testenv.Equal(t, local[0].Meta.ResourceType, "WorkspaceGroup")

	ws.AddPrincipal("Groups", "displayName", "data")
	testenv.Equal(t, must(w.GroupsV2.ListAll(ctx,
		iam.ListGroupsRequest{Filter: `displayName eq "data"`}))(t)[0].DisplayName, "data")
	ws.LimitSCIM(1)
	testenv.Equal(t, len(must(w.GroupsV2.ListAll(ctx,
		iam.ListGroupsRequest{Filter: `displayName eq "data" or displayName eq "local"`}))(t)), 2)
	testenv.Equal(t, must(w.SystemSchemas.ListAll(ctx,
		catalog.ListSystemSchemasRequest{MetastoreId: sim.MetastoreID}))(t)[0].Schema, "access")
	validation := must(w.StorageCredentials.Validate(ctx,
		catalog.ValidateStorageCredential{StorageCredentialName: "c", Url: "s3://b"}))(t)
	testenv.Equal(t, validation.Results[0].Result, catalog.ValidationResultResultPass)

	testenv.DNS.Set("accounts.cloud.databricks.com", "A 127.0.0.1")
	account := must(sdk.NewAccountClient(&sdk.Config{Host: ws.Named("accounts.cloud.databricks.com"), AccountID: sim.AccountID,
		AuthType: "oauth-m2m", ClientID: sim.ClientID, ClientSecret: sim.ClientSecret, HTTPTransport: testenv.Transport()}))(t)
	must(account.WorkspaceAssignment.ListAll(ctx, iam.ListWorkspaceAssignmentRequest{WorkspaceId: 1234567890123456}))(t)
}
