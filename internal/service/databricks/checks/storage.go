package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// Storage is a URL that must be reachable, as the API spells the question. One of Credential, Role and Connector is set.
type Storage struct {
	Credential string          `json:"storage_credential_name,omitempty"`
	Role       IAMRole         `json:"aws_iam_role,omitzero"`
	Connector  AccessConnector `json:"azure_managed_identity,omitzero"`
	URL        string          `json:"url,omitempty"`
	Location   string          `json:"external_location_name,omitempty"`
	ReadOnly   bool            `json:"read_only"`
}

// IAMRole stands in for an AWS storage credential that does not exist yet.
type IAMRole struct {
	ARN string `json:"role_arn"`
}

// AccessConnector stands in for an Azure storage credential that does not exist yet.
type AccessConnector struct {
	ID string `json:"access_connector_id"`
}

func (s Storage) accessHint() message.Text {
	switch {
	case s.Role.ARN != "":
		return "The role cannot reach the URL yet. A new role takes minutes to work; if this lasts, check its trust " +
			"policy, its policy attachment and the bucket's policy. Databricks may try it with another external id " +
			"than the storage credential will have: if so, create the credential first, and give " +
			"${storage.credential} in place of ${storage.role_arn}."
	case s.Connector.ID != "":
		return "The access connector cannot reach the URL yet. A new role assignment takes minutes to work; if this " +
			"lasts, check that the connector's system-assigned identity has it, and the storage's firewall."
	}
	return "The credential cannot reach the URL yet. A new cloud role takes minutes to work; if this lasts, " +
		"check its trust policy or role assignment, and the storage's firewall."
}

var (
	locationMissing = databricks.AnyOf("external.?location.*(does.not.exist|not.found)")
	emptyBucket     = databricks.AnyOf("No file available")
	fileEvents      = databricks.AnyOf("file.?event")
	refusal         = databricks.AnyOf(`\b40[13]\b`, "forbidden", "denied", "authoriz", "permission", "timed? ?out")
)

// ValidateStorage is the probe that has Databricks try the credential. It writes to the bucket, unless ReadOnly.
func (w Workspace) ValidateStorage(storage Storage) wait.Probe {
	return func(ctx context.Context) wait.Observation {
		var validation struct {
			Results []storageOperation `json:"results"`
		}
		validate := func(storage Storage) databricks.Response {
			request := databricks.Post(unityCatalog+"/validate-storage-credentials",
				storage).Expecting(databricks.ObjectWith("results", "isDir"))
			return w.Do(ctx, request, &validation)
		}
		got := validate(storage)
		if storage.Location != "" && storage.URL != "" && got.ErrorMatches(locationMissing) {
			// On the first run, the location stands behind this gate.
			byURL := storage
			byURL.Location = ""
			got = validate(byURL)
		}
		if got.OK() {
			return storage.judge(got, validation.Results)
		}
		if got.Cause == databricks.CauseNotFound && got.NamesMissingObject() {
			missing := "storage credential"
			if storage.Credential == "" {
				missing = "role, access connector"
			}
			got.Hint = "The " + message.Plain(missing) + " or location was not found. " +
				"Check its name, and that the gate depends on it."
		}
		return got.Observation
	}
}

type storageOperation struct{ Operation, Result, Message string }

func (o storageOperation) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s %s", o.Operation, o.Result, o.Message))
}

// isFileEvents reads the message only of an operation with no name, so that a failed READ or WRITE is never excused.
func (o storageOperation) isFileEvents() bool {
	return fileEvents.MatchString(cmp.Or(o.Operation, o.Message))
}

// isAccess leaves out those that can pass with no right to the data, such as PATH_EXISTS.
func (o storageOperation) isAccess() bool {
	return slices.Contains([]string{"READ", "LIST", "WRITE", "DELETE"}, o.Operation)
}

// lacksNamespace is false if Databricks could not tell, as when the role does not work yet.
func (o storageOperation) lacksNamespace() bool {
	return o.Operation == "HIERARCHICAL_NAMESPACE_ENABLED" && o.Result == "FAIL" && !refusal.MatchString(o.Message)
}

const maxOperations = 20

// judge reads the results, since a failure arrives inside a 200.
func (s Storage) judge(got databricks.Response, operations []storageOperation) wait.Observation {
	var passed, empty bool
	var failed, failedEvents []string
	for _, o := range operations {
		switch {
		case o.isFileEvents(): // They are optional, and say nothing of access to the data.
			if o.Result != "PASS" && o.Result != "SKIP" && len(failedEvents) < maxOperations {
				failedEvents = append(failedEvents, o.String())
			}
		case o.Result == "PASS":
			passed = passed || o.isAccess()
		case emptyBucket.MatchString(o.Message):
			passed, empty = passed || o.isAccess(), true
		case o.Result != "SKIP":
			failed = append(failed, o.Operation)
		}
	}
	if len(failed) > 0 || !passed {
		switch {
		case slices.ContainsFunc(operations, storageOperation.lacksNamespace):
			got = got.Pending("no hierarchical namespace", "Unity Catalog needs a storage account with a hierarchical "+
				"namespace, so waiting cannot help. Use one that has is_hns_enabled = true.")
			got.Verdict, got.Permanent = wait.Failed, true
		case len(failed) > 0:
			got = got.Pending("access failed for "+strings.Join(failed, ", "), s.accessHint())
		default:
			got = got.Pending("no read, list, write or delete was tried",
				"Databricks did not try the storage, so nothing shows that it works. Check ${storage.url} and the results above.")
		}
		for _, o := range operations[:min(len(operations), maxOperations)] {
			got.Items = append(got.Items, o.String())
		}
		return got.Observation
	}

	place, _, _ := strings.Cut(cmp.Or(s.URL, s.Location), "?") // A query could hold a signature.
	if empty && s.ReadOnly {
		got.Warnings = append(got.Warnings, message.Warning{Summary: "The storage is empty",
			Detail: "Databricks can reach " + message.Plain(place) + ", but may refuse a read-only external location " +
				"there. Put a file in it first, or set skip_validation on the location."})
	}
	if len(failedEvents) > 0 {
		got.Warnings = append(got.Warnings, message.Warning{Summary: "File events do not work",
			Detail: "Databricks can reach " + message.Plain(place) + ", but an external location with file events " +
				"needs more permissions there. Databricks said: " + message.Plain(strings.Join(failedEvents, "; "))})
	}
	return got.Observation
}
