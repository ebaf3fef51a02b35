package checks

import (
	"context"

	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// ReadNeeding is the probe for a row that the table of reads does not have.
func (w Workspace) ReadNeeding(ctx context.Context, request databricks.Call, needs string) wait.Observation {
	seen, _ := w.read(ctx, read{request, needs})
	return seen
}
