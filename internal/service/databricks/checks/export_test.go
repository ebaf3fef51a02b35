package checks

import (
	"context"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
)

// ReadNeeding is the probe for a row that the table of reads does not have.
func (w Workspace) ReadNeeding(ctx context.Context, request databricks.Call, needs string) observe.Observation {
	seen, _ := w.read(ctx, read{request, needs})
	return seen
}
