package sim_test

import (
	"errors"
	"testing"
	"testing/synctest"

	sdk "github.com/databricks/databricks-sdk-go"
	"github.com/databricks/databricks-sdk-go/apierr"
	"github.com/databricks/databricks-sdk-go/service/compute"

	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestTheSDKRunsAClustersLife(t *testing.T) {
	ws := testenv.Workspace(t)
	for range 99 {
		ws.AddCluster(sim.Cluster{State: "TERMINATED", Pinned: true})
	}
	spare := ws.AddCluster(sim.Cluster{State: "TERMINATED"})

	synctest.Test(t, func(t *testing.T) { // The SDK's waiters sleep.
		ctx := t.Context()
		w := must(sdk.NewWorkspaceClient(&sdk.Config{Host: ws.URL, AuthType: "pat", Token: sim.Token, HTTPTransport: ws}))(t)
		made := must(must(w.Clusters.Create(ctx,
			compute.CreateCluster{SparkVersion: "v", NodeTypeId: "n", ForceSendFields: []string{"NumWorkers"}}))(t).Get())(t)
		id := made.ClusterId
		execute := func() *compute.Results {
			executor := must(w.CommandExecution.Start(ctx, id, compute.LanguagePython))(t)
			defer func() { testenv.NoError(t, executor.Destroy(ctx)) }()
			return must(executor.Execute(ctx, "print(1)"))(t)
		}
		testenv.Equal(t, execute().ResultType, compute.ResultTypeText)
		testenv.Equal(t, ws.Clusters()[100].Contexts, 0)
		ws.FailCommands("it broke")
		testenv.Equal(t, execute().Failed(), true)

		testenv.NoError(t, w.Clusters.PinByClusterId(ctx, id))
		testenv.Contains(t, w.Clusters.PinByClusterId(ctx, spare).Error(), "100 pinned")
		pinned := must(w.Clusters.ListAll(ctx,
			compute.ListClustersRequest{FilterBy: &compute.ListClustersFilterBy{IsPinned: true}}))(t)
		testenv.Equal(t, len(pinned), 100)

		updated := must(must(w.Clusters.Update(ctx,
			compute.UpdateCluster{ClusterId: id, UpdateMask: "aws_attributes.instance_profile_arn",
				Cluster: &compute.UpdateClusterResource{NodeTypeId: "ignored",
					AwsAttributes: &compute.AwsAttributes{InstanceProfileArn: "arn"}}}))(t).Get())(t)
		testenv.Equal(t, updated.AwsAttributes.InstanceProfileArn+updated.NodeTypeId, "arnn")

		must(w.Clusters.DeleteByClusterIdAndWait(ctx, id))(t)
		ws.FailStarts("INIT_SCRIPT_FAILURE CLIENT_ERROR")
		_, err := w.Clusters.StartByClusterIdAndWait(ctx, id)
		testenv.Contains(t, err.Error(), "TERMINATED")
		testenv.Equal(t, must(w.Clusters.GetByClusterId(ctx, id))(t).TerminationReason.Code,
			compute.TerminationReasonCodeInitScriptFailure)

		testenv.Contains(t, w.Clusters.PermanentDeleteByClusterId(ctx, id).Error(), "pinned")
		testenv.NoError(t, w.Clusters.UnpinByClusterId(ctx, id))
		testenv.NoError(t, w.Clusters.PermanentDeleteByClusterId(ctx, id))
		_, err = w.Clusters.GetByClusterId(ctx, id)
		testenv.Equal(t, apierr.IsMissing(err), true)

		ws.Lose(spare, sim.Purged)
		_, err = w.Clusters.GetByClusterId(ctx, spare)
		if !errors.Is(err, apierr.ErrBadRequest) || apierr.IsMissing(err) { // The SDK misses this form.
			t.Errorf("want a plain bad request, got %v", err)
		}
	})
}
