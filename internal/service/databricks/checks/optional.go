package checks

import (
	"context"
	"net/http"

	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// OptionalReads are run beside DefaultReads. They lag in new workspaces, but not every caller or workspace has them.
var OptionalReads = []string{"storage_credentials", "global_init_scripts"}

var (
	noMetastore = databricks.AnyOf("No metastore assigned", "METASTORE_DOES_NOT_EXIST")
	noFeature   = databricks.AnyOf("FEATURE_DISABLED", "Unity Catalog is not (enabled|available)", "feature tier")
	// notAdmitted is a 403 from a backend that has not yet learned of the caller.
	notAdmitted = databricks.AnyOf("Unauthorized access to workspace", "User not authorized")
)

// OptionalRead is the probe for one of OptionalReads. It passes on a refusal that is normal, whatever the user's rules say.
func (w Workspace) OptionalRead(name string) wait.Probe {
	return func(ctx context.Context) wait.Observation {
		got := w.Do(ctx, reads[name].request, nil)
		if got.Evidence.Exemption = normalRefusal(got); got.Evidence.Exemption != "" {
			got.Verdict, got.Evidence.Final, got.Evidence.Text = wait.Ready, true, ""
		}
		return got.Observation
	}
}

// normalRefusal names why this caller or workspace does not have the API. It is empty for a reply that time can clear.
func normalRefusal(got databricks.Response) string {
	switch {
	case got.Evidence.Preliminary:
		return ""
	case got.ErrorMatches(noMetastore):
		return "no metastore"
	case got.Verdict == wait.Pending:
		return ""
	case got.ErrorMatches(noFeature), got.Reply.Status == http.StatusMethodNotAllowed, got.Reply.Status == http.StatusNotImplemented:
		return "not offered here"
	case got.Cause == databricks.CauseAccess && !got.ErrorMatches(notAdmitted):
		return "no permission"
	}
	return ""
}
