package cluster_test

import (
	"testing"

	"terraform-provider-readiness/internal/gate/cluster"
	"terraform-provider-readiness/internal/gate/gatetest"
	dbcluster "terraform-provider-readiness/internal/service/databricks/cluster"
)

func TestNoOneFaultLeaksACluster(t *testing.T) {
	gatetest.Owner{Definition: cluster.Definition, Arguments: gatetest.Host, Left: func(c *gatetest.Cloud) (left [][]string) {
		for _, made := range c.Workspace.Clusters() {
			left = append(left, []string{made.ID, made.Spec["custom_tags"].(map[string]any)[dbcluster.MarkerTag].(string)})
		}
		return left
	}}.SurvivesAnyOneFault(t)
}
