package databricks

import (
	"context"
	"fmt"
	"net/url"

	"terraform-provider-readiness/internal/wait"
)

// PermissionAssignments is the probe, on an account's session, that passes when principals can be assigned to the workspace.
// The read is refused just as the write would be.
func (s *Session) PermissionAssignments(workspaceID string) wait.Probe {
	path := fmt.Sprintf("/api/2.0/accounts/%s/workspaces/%s/permissionassignments", url.PathEscape(s.AccountID), url.PathEscape(workspaceID))
	return func(ctx context.Context) wait.Observation {
		got := s.do(ctx, get(path, nil).expecting(listOf("permission_assignments")), nil)
		if got.Verdict == wait.Doubtful && got.reply.Status/100 == 4 && got.cause != networkRefused && got.cause != badCredentials {
			got.Hint = "The account API refused the call. It needs an account admin, and the right account_host, account_id and workspace_id."
		}
		return got.Observation
	}
}
