package cause

import (
	"strings"
	"testing"
)

// The texts are made up, around the vendors' error codes.
var examples = []struct{ id, resourceType, action, text string }{
	{"provisioner", "aws_instance", "delete", "local-exec provisioner error\nOutput: 429 Too Many Requests"},
	{"gate", "readiness_access_gate", "create", "Still shut: 403 ForbiddenByRbac"},
	{"may-have-landed", "databricks_cluster", "create", "cannot create cluster: 504 Gateway Timeout"},
	{"may-have-landed", "databricks_cluster", "create", "The service at /clusters/create is taking too long to process your request."},
	{"status-hidden", "databricks_instance_pool", "create", "cannot create instance pool: Failed to process the request"},
	{"status-hidden", "databricks_job", "update", "cannot update job: Something went wrong. Please try again later."},
	{"terraform", "aws_vpc", "create", "Error: Resource postcondition failed\nThe network is not ready, try again later."},
	{"terraform", "", "", "Invalid for_each argument"},
	{"terraform", "", "read", "Error acquiring the state lock: another operation is in progress"},
	{"terraform", "local_file", "create", "open a.txt: permission denied"},
	{"credentials", "aws_vpc", "create", "StatusCode: 403, ExpiredToken"},
	{"policy", "azurerm_subnet", "create", "status 403: RequestDisallowedByPolicy"},
	{"policy", "aws_vpc", "create", "AccessDenied, with an explicit deny"},
	{"throttled", "aws_vpc", "create", "RequestLimitExceeded"},
	{"throttled", "google_project", "create", "Error 429: Quota exceeded for writes per minute"},
	{"being-deleted", "kubernetes_namespace", "create", `object is being deleted: "a" already exists`},
	{"being-deleted", "azapi_resource", "create", "ServerGroupDropping: Operations on a server group in dropping state are not allowed."},
	{Unknown, "azapi_resource", "create", "ResourceDeploymentFailure: it reached terminal provisioning state 'Failed'."},
	{"busy", "azurerm_subnet", "update", "status 409: AnotherOperationInProgress"},
	{"databricks-compute", "databricks_cluster", "create", "UnknownWorkerEnvironmentException"},
	{"databricks-permission", "databricks_job", "create", "PERMISSION_NOT_PROPAGATED"},
	{"webhook", "kubernetes_service", "create",
		`Internal error occurred: failed calling webhook "a": Post "https://a.svc/b?timeout=10s": connection refused`},
	{"quota", "aws_vpc", "create", "VpcLimitExceeded"},
	{"quota", "google_compute_disk", "create", "Error 403: Quota 'DISKS' exceeded. Limit: 500 in this region"},
	{"exists", "azurerm_subnet", "create", "A subnet with this id already\n  exists"},
	{"unsupported", "databricks_dbfs_file", "create", "403: DBFS_DISABLED"},
	{"databricks-storage", "databricks_dbfs_file", "create", "Missing credentials to access the bucket"},
	{"databricks-metastore", "databricks_catalog", "create", "METASTORE_DOES_NOT_EXIST"},
	{"databricks-identity", "databricks_permissions", "create", "user 7 is not in workspace 8"},
	{"databricks-role", "databricks_mws_credentials", "create", "Failed credential validation checks"},
	{"databricks-storage-access", "databricks_external_location", "create", "403 from the cloud storage provider"},
	{"network-rule", "azurerm_key_vault_key", "create", "403 ForbiddenByFirewall"},
	{"in-use", "azurerm_subnet", "delete", "InUseSubnetCannotBeDeleted"},
	{"azure-lock", "azurerm_subnet", "delete", "status 409: ScopeLocked"},
	{"management-group", "azapi_resource", "create", "403 AuthorizationFailed over /managementGroups/a"},
	{"azure-role", "data.azurerm_key_vault_secret", "read", "The caller does not have secrets get permission"},
	{"entra", "azurerm_role_assignment", "create", "status 400: PrincipalNotFound"},
	{"aws-iam", "aws_lambda_function", "create", "InvalidParameterValueException: this role cannot be assumed"},
	{"not-enabled", "google_compute_network", "create", "Error 403: SERVICE_DISABLED"},
	{"google-iam", "google_storage_bucket", "create", "Error 403: The caller does not have permission"},
	{"kubernetes-kind", "kubectl_manifest", "create", `no matches for kind "Widget" in version "example.com/v1"`},
	{"not-ready", "aws_route", "create", "IncorrectInstanceState"},
	{"unavailable", "aws_vpc", "create", "StatusCode: 503"},
	{"retry-asked", "other_thing", "create", "Please try again later"},
	{"gone", "other_thing", "delete", "status 404"},
	{"no-cluster", "kubernetes_secret", "create", "dial tcp 127.0.0.1:80: connection refused"},
	{"unreachable", "other_thing", "create", "lookup a.example.com: no such host"},
	{"denied", "other_thing", "create", `creating "web-500" (timeout-test): status 403`},
	{"not-visible", "other_thing", "create", "its parent was not found"},
	{"invalid", "aws_api_gateway_stage", "update", "throttling_rate_limit must be less than 500"},
	{Unknown, "other_thing", "create", "status 409: no, see https://example.com/quota-exceeded"},
}

func TestEveryRowIsReached(t *testing.T) {
	reached := map[string]bool{}
	for _, e := range examples {
		got := Classify(Failure{Text: e.text, ResourceType: e.resourceType, Action: e.action, Changed: true})
		if got.ID != e.id || got.MayHaveLanded != (e.id == "may-have-landed") {
			t.Errorf("%q gave %+v, not %s", e.text, got, e.id)
		}
		reached[got.ID] = true
	}
	for _, r := range table() {
		if !reached[r.id] || r.words == "" || r.source == "" {
			t.Errorf("%s lacks an example, words or a source, or its id is used twice", r.id)
		}
		delete(reached, r.id)
	}
}

func TestOnlySureLagsGetPatienceWithNoChange(t *testing.T) {
	const (
		stops = " provisioner gate may-have-landed terraform credentials policy quota exists unsupported gone no-cluster invalid status-hidden "
		sure  = " throttled being-deleted busy databricks-compute databricks-permission webhook unavailable "
	)
	for _, e := range examples {
		for _, changed := range []bool{false, true} {
			got := Classify(Failure{Text: e.text, ResourceType: e.resourceType, Action: e.action, Changed: changed})
			want := strings.Contains(sure, " "+e.id+" ") || changed && !strings.Contains(stops, " "+e.id+" ")
			if (got.Patience > 0) != want {
				t.Errorf("%s, changed %t: patience %s", e.id, changed, got.Patience)
			}
		}
	}
}

func TestWhatMayHaveLandedIsNeverSentAgain(t *testing.T) {
	for _, sign := range []string{
		"StatusCode=500", "StatusCode: 502,", "unexpected status 504", "googleapi: Error 500:", "RESPONSE 502:", "the proxy said 504.",
		`{"code":500}`, "a status code of 500", "InternalServerError", "INTERNAL_ERROR", "Bad Gateway", "GatewayTimeout", "i/o timeout",
		"context deadline\nexceeded", "timed out", "timeout while waiting", "(Client.Timeout exceeded)", "RequestTimeoutException",
		"connection reset by peer", `Post "https://example.com/a": EOF`, "broken pipe", "http2: client connection lost",
	} {
		for _, action := range []string{"read", "delete"} {
			if got := Classify(Failure{Text: sign, ResourceType: "other_thing", Action: action}); got.Patience == 0 || got.MayHaveLanded {
				t.Errorf("%s, %q: %+v", action, sign, got)
			}
		}
		for _, e := range examples {
			for _, action := range []string{"create", "update", ""} {
				got := Classify(Failure{Text: e.text + " " + sign, ResourceType: e.resourceType, Action: action, Changed: true})
				if got.Patience != 0 || !got.MayHaveLanded {
					t.Errorf("%s, %q after %q: %+v", action, sign, e.text, got)
				}
			}
		}
	}
}
