package cause

import (
	"regexp"
	"sync"
	"time"
)

const (
	accessGate    = "readiness_access_gate"
	accountGate   = "readiness_account_gate"
	endpointGate  = "readiness_endpoint_gate"
	workspaceGate = "readiness_workspace_gate"

	lasting  = "time does not change it"
	reports  = "public bug reports"
	estimate = "our estimate"
)

// outcomeUnknown matches a call that ended with no word on whether the service acted.
var outcomeUnknown = sync.OnceValue(func() test {
	return either(has(regexp.MustCompile(`[a-z]Time[oO]ut(Exception|Error)?\b|\bEOF\b|\b(INTERNAL|DEADLINE_EXCEEDED)\b`)),
		says(status(`408|500|502|504|52[0-4]`), `(^|[\s(\[=:])50[024]($|[\s)\]:,;]|\.( |$))`,
			`\.Timeout\b`, `Internal[ _]?(\w+[ _]?)?(Error|Failure|Exception)`, `\bServer ?(Error|Exception)`,
			`ServiceFailure`, `backendError`, `code = Internal\b`, `Error code (4|13)\b`, `Bad ?Gateway`, `timed[ _-]?out`,
			`(^|[^\w"'/.-])time[ -]?out($|[^\w"'=-])`, `(gateway|request)[_-]timeout`, `deadline ?exceeded`, `context cancell?ed`,
			`connection (was )?(reset|closed|lost|aborted|forcibly)`, `ECONNRESET`, `reset (by peer|before headers)`, `broken pipe`,
			`closed (idle |network |the )?connection`, `GOAWAY`, `stream error`, `transport is closing`,
			`taking too long to process`, `Plugin did not respond`, `Provider produced inconsistent result`))
})

// mayHaveLanded counts updates too, since one can rotate a key or publish a version.
func mayHaveLanded(f Failure) bool { return !during("read", "delete")(f) && outcomeUnknown()(f) }

// table is built on first use, since most waits need only the shared signs. The first row that matches wins.
var table = sync.OnceValue(func() []row {
	azure, aws, google := of("azurerm_", "azapi_", "azuread_", "msgraph_"), of("aws_", "awscc_"), of("google_")
	databricks, kubernetes := of("databricks_"), of("kubernetes_", "kubectl_", "helm_")
	denied := says(status("403"), `Forbidden`, `Access ?(is |was )?Denied`, `Permission[ _]?Denied`, `not authorized`,
		`UnauthorizedOperation`, `(not|n['’]t) have (\S+ ){0,6}(permissions?|access|privileges?)\b`, `permission \S+ denied`,
		`(insufficient|missing|lacks?) (\S+ ){0,3}(permissions?|privileges?|access)`, `Insufficient\w*(Permission|Privilege|Policy)`)
	missing := says(status("404"), `Not[ _]?Found`, `NoSuch[A-Z]`, `DOES_NOT_EXIST`, `Nonexistent`, missingWords,
		`(not|n['’]t|unable to) (find|locate)`, `\bno (\S+ ){0,4}(matching|found)`, `returned no results`)
	// The Databricks provider prints no status, so its 500 reads like a refusal.
	statusHidden := both(databricks, during("create", "update"))
	asksToRetry := says(`(try|retry)( \w+){0,3} (later|after|in a (few|moment|while))`, `wait (a few|\d+|for a few) (seconds|minutes)`)

	return []row{
		// What must stop, whatever else the text says.
		{id: "provisioner", words: "a provisioner failed", source: "part of it may have run",
			matches: says(`\b(local-exec|remote-exec|file) provisioner error`)},
		{id: "gate", words: "a gate stayed shut", source: "it has done its own waiting", matches: of("readiness_")},
		{id: "may-have-landed", words: "the service may have carried out the request", source: "RFC 9110, section 9.2.2",
			matches: mayHaveLanded},
		{id: "terraform", words: "Terraform itself found a fault", source: lasting,
			matches: either(of("terraform_data", "null_", "random_", "time_", "local_", "archive_"), has(regexp.MustCompile(
				`^(Invalid (value|index|count|for_each|function|reference|template|operand|expression|provider|resource|attribute|`+
					`Attribute|Configuration|combination)|Unsupported (arg|attr|block)|Missing (required|resource|map|attribute)|`+
					`Reference to |Incorrect attribute|Inconsistent (cond|dep)|Conflicting configuration|Duplicate |Cycle: |`+
					`Error in function call|Call to unknown|Attempt to |Iteration over|Output refers|No value for required|`+
					`Too (many|few) |Insufficient \w+ blocks|Instance cannot be destroyed|Saved plan |Backend init|Cannot import|`+
					`Failed to (load|save|persist|read) (plugin|state|backend|plan)|Value Conversion Error)|`+
					`(pre|post)condition failed|Error (acquiring|releasing) the state lock|Provider produced|Provider returned invalid|`+
					`Provider configuration not present|Plugin did not respond|plugin crashed|[Oo]peration cancell?ed$|execution halted`)))},
		{id: "credentials", words: "the credentials are wrong or have expired", source: lasting,
			matches: says(`Expired(Authentication)?Token`, `(token|credentials?|session|secret|keys?)\b`+sameSentence+`\b(is|are|has|have) expired`,
				`TokenExpired`, `invalid_grant`, `invalid_rapt`, `AADSTS(70008|700082|700024|7000222|50173|50076|90002)\b`,
				`SignatureDoesNotMatch`, `no valid credential`, `could not find default credentials`, `cannot configure default credentials`,
				`Invalid access token`, `InvalidAuthenticationTokenTenant`, `Expected iss claim`, `\baz login\b`,
				`building (account|AzureRM Client)`)},
		{id: "policy", words: "a policy forbids it", source: lasting,
			matches: says(`DisallowedBy(Policy|Azure)`, `disallowed by policy`, `ForbiddenByGovernancePolicy`, `deny ?assignment`,
				`explicit deny`, `service control policy`, `\bconstraints/`, `org(anization)?('s)? ?policy`,
				`denied the request`, `violates PodSecurity`, `(deletion|termination)[ _]?protection`, `BlockPublic(Policy|Acls)`)},

		// What only a lag gives.
		{id: "throttled", words: "the service is limiting requests", patience: 5 * time.Minute, source: "limits are mostly by the minute",
			matches: says(`throttled`, `Throttling(Exception|Error|:)`, `Too ?Many ?Requests`, `rate ?limited`, `rate[ _]?(limit[ _]?)?exceeded`,
				`Request_?Limit_?Exceeded`, `\bSlowDown\b`,
				`exceeded\b`+sameSentence+`per (minute|second|100 seconds)`)},
		{id: "being-deleted", words: "the name is still being freed", patience: 5 * time.Minute, source: reports,
			matches: says(`being ?(deleted|terminated|purged)`, `DeletedRecently`, `deprovisioning`, `deletion (is )?in progress`,
				`(Server|Group|Database)Dropping`, `dropping state`)},
		{id: "busy", words: "another operation is in progress", patience: 10 * time.Minute, source: reports,
			matches: either(has(otherOperation), says(`in[ -]progress`, `Concurrent ?(\w+ )?(Modification|Update|change|operation|request|access)`,
				`OperationAborted`, `PriorRequestNotComplete`, `conflicting (\w+ )?(operation|request|update)`, `object has been modified`,
				`(is|are) (currently |still )?being (created|updated|modified|provisioned)`, `(Service|Server|Resource|is) ?(Is)?Busy`,
				`(incompatible|ongoing|pending) operation`, `ServiceLocked`, `is transitioning`, `OperationPreempted`))},
		{id: "databricks-compute", words: "the workspace's compute plane is still being set up", patience: 20 * time.Minute,
			gate: workspaceGate, source: reports, matches: has(NoWorkers)},
		{id: "databricks-permission", words: "a permission has not reached the workspace", patience: 10 * time.Minute,
			gate: workspaceGate, source: reports, matches: has(PermissionNotSpread)},
		{id: "webhook", words: "an admission webhook is not answering", patience: 3 * time.Minute, source: reports,
			matches: says(`failed calling (admission )?webhook`, `no endpoints available for service`)},

		// Lasting errors whose words would pass for a lag further down.
		{id: "quota", words: "a quota or the capacity is used up", source: lasting,
			matches: says(`quota\b`+sameSentence+`(exceed|reached|insufficient|limit)`, `(exceed|insufficient|enough)\w*`+sameSentence+`quota`,
				`Quota_?(Exceeded|Reached)`, `Limit_?(Exceeded|Reached)`, `(reached|exceed\w*) (the |its |your )?(\w+ )?(limit|maximum)`,
				`maximum number of`, `SkuNotAvailable`, `AllocationFailed`, `Insufficient\w*Capacity`, `RESOURCE_POOL_EXHAUSTED`, `TooMany[A-Z]`)},
		{id: "exists", words: "it exists already, or its name is taken", source: lasting,
			matches: both(during("create", "update"),
				says(`already[ _]?(exists?|taken|own|associated|been taken)`, `AssignmentExists`, `\.Duplicate`, `Duplicate[A-Z]\w+:`,
					`name\b`+sameSentence+`(not available|in use)`, `(Name|Account)(Already)?(InUse|NotAvailable)`, `scheduled for deletion`,
					`soft[ -]?deleted`, `deleted but recoverable`))},
		{id: "unsupported", words: "the service does not offer it here", source: lasting,
			matches: either(has(DBFSDisabled), says(`FEATURE_DISABLED`, `NoRegisteredProviderFound`, `LocationNotAvailable`, `InvalidApiVersion`,
				`billing (account )?`+sameSentence+`(disabled|not (enabled|found)|must be enabled)`, `DisabledSubscription`,
				`no matches for kind \S+ in (version|group) "(extensions|apps|batch|policy|[\w.]+\.k8s\.io)/v\d(beta|alpha)`))},

		// What a mistake gives too.
		{id: "databricks-storage", words: "the workspace cannot reach its own storage", patience: 10 * time.Minute, mistakeToo: true,
			gate: workspaceGate, source: reports, matches: both(databricks, has(NoRootStorage))},
		{id: "databricks-metastore", words: "the workspace does not see its metastore", patience: 10 * time.Minute, mistakeToo: true,
			gate: workspaceGate, source: reports, matches: has(NoMetastore)},
		{id: "databricks-identity", words: "an identity has not reached the workspace", patience: 10 * time.Minute, mistakeToo: true,
			source: reports, matches: both(databricks, either(has(NoIdentityFederation), has(NotInWorkspace)))},
		{id: "databricks-role", words: "Databricks cannot use the cloud role", patience: 5 * time.Minute, mistakeToo: true,
			gate: accountGate, source: reports, matches: says(`Failed credentials? validation checks`)},
		{id: "databricks-storage-access", words: "Unity Catalog has no access to the storage", patience: 10 * time.Minute, mistakeToo: true,
			gate: workspaceGate, source: reports,
			matches: both(databricks, says(`cloud storage provider`, `permissions? on url`, `non self-assuming`, `Failed to (get credentials|access cloud)`))},
		{id: "network-rule", words: "the service refuses this network", patience: 10 * time.Minute, mistakeToo: true, source: reports,
			matches: either(both(databricks, has(WorkspaceNetworkDenied)), says(`\bAuthorizationFailure\b`, `ForbiddenBy(Firewall|Connection)`,
				`Ip(Address)?(Is)?Not(Authorized|Allowed)`, `(client address|\bIP( address)?)\W+([\da-f.:]+\W+)?(is )?not (allowed|authorized)`))},
		{id: StillInUse, words: "something still uses it", patience: 20 * time.Minute, mistakeToo: true, source: reports,
			matches: either(says(`NicReservedForAnotherVm`, `DependencyViolation`), both(during("delete"), either(has(inUse),
				says(`has (a )?dependen`, `DeleteConflict`, `CannotBeDeleted`, `still (contains|using|has)`, `mapped public address`))))},
		{id: "azure-lock", words: "an Azure lock holds", patience: 5 * time.Minute, mistakeToo: true, source: reports,
			matches: says(`ScopeLocked`)},
		{id: "management-group", words: "a management group is not visible to the caller", patience: 30 * time.Minute, mistakeToo: true,
			source: "Azure RBAC troubleshooting guide", matches: both(both(azure, says(`management ?group`)), either(denied, missing))},
		{id: AzureRole, words: "an Azure role or access policy is not in effect", patience: 15 * time.Minute, mistakeToo: true,
			gate: accessGate, source: "Azure RBAC troubleshooting guide",
			matches: either(says(`AuthorizationFailed`, `AuthorizationPermissionMismatch`, `ForbiddenByRbac`),
				both(of("azurerm_", "azapi_"), either(has(missingRole), says(`permission on key vault`))))},
		{id: Entra, words: "Entra has not replicated an object", patience: 10 * time.Minute, mistakeToo: true, source: reports,
			matches: either(says(`PrincipalNotFound`, `Request_ResourceNotFound`, `AADSTS(7000215|700016|70021|700213|7000229|500011)\b`,
				`does not reference a valid application`, `backing application`), both(azure, has(missingPrincipal)))},
		{id: "aws-iam", words: "an AWS role or policy is not in effect", patience: 5 * time.Minute, mistakeToo: true,
			source: "AWS IAM troubleshooting guide, and reports of over two minutes",
			matches: either(says(`(not|n['’]t|unable to|failed to) (be |able to )?assume`, `authorized to assume`, `sts:AssumeRole`, `Invalid principal`,
				`invalid principals`, `Invalid IAM ?Instance ?Profile`),
				both(aws, either(denied, says(`NoSuchEntity`, `Invalid\w*Role`, `\b(role|instance profile)\b`+sameSentence+
					`(invalid|not valid|trust|permissions?|`+missingWords+`)`, `(invalid|verify|check|trust)\b`+sameSentence+`\b(role|permissions?)\b`,
					`Unable to validate the following destination`))))},
		{id: "not-enabled", words: "an API or an account is not enabled", patience: 10 * time.Minute, mistakeToo: true,
			source: "Google's IAM guide to access change propagation, and reports",
			matches: says(`has not been used in project`, `SERVICE_DISABLED`, `accessNotConfigured`, `API\b`+sameSentence+`not enabled`,
				`MissingSubscriptionRegistration`, `SubscriptionNotRegistered`, `SubscriptionRequired`, `OptInRequired`, `PendingVerification`)},
		{id: "google-iam", words: "a Google identity or role is not in effect", patience: 10 * time.Minute, mistakeToo: true,
			source:  "Google's IAM guide to access change propagation",
			matches: both(google, either(denied, says(`service (account|agent)\b`+sameSentence+missingWords, `Identity Pool does not exist`, `propagat`)))},
		{id: "kubernetes-kind", words: "the cluster does not know the kind", patience: 2 * time.Minute, mistakeToo: true, source: reports,
			matches: either(says(`no matches for kind`, `ensure CRDs are installed`),
				both(kubernetes, says(`could not find the requested resource`, `isn't valid for cluster`, `GroupVersion(Kind|Resource)`)))},
		{id: "not-ready", words: "something that it needs is not ready", patience: 10 * time.Minute, mistakeToo: true, source: reports,
			matches: says(`Not ?(yet )?Ready`, `not yet`, `(Invalid|Incorrect)\w*(State|Status)(Fault|Exception)?\b`, `UnsupportedCertificate`, `WAFUnavailableEntity`,
				`not (currently )?in (an? |the )?\S+ (provisioning )?state`, `in (state|status) \W?(Accepted|Creating|Pending|Updating|Provisioning)`,
				`ProvisioningStateInvalid`, `(Creating|Pending|Updating|Provisioning|Modifying)\W? state`, `not (active|running|provisioned)\b`)},

		{id: "unavailable", words: "the service failed or did not answer", patience: 5 * time.Minute, source: "RFC 9110, section 15.6",
			matches: either(outcomeUnknown(), says(status("429|503"), `Service ?Unavailable`, `temporarily[ _]unavailable`,
				`(currently|temporarily) unable to handle`))},
		{id: "retry-asked", words: "the service asks to try again", patience: 5 * time.Minute, mistakeToo: true, source: estimate,
			matches: either(unless(statusHidden, asksToRetry), says(`propagat`, `eventual(ly)? consisten`))},
		{id: "gone", words: "it is gone already", source: lasting, matches: both(during("delete"), missing)},
		{id: "no-cluster", words: "the provider has no cluster to talk to", source: lasting,
			matches: both(kubernetes, says(`(127\.0\.0\.1|\[::1\]):(80|8080)\b`, `no configuration has been provided`, `no client config`))},
		{id: "unreachable", words: "the host is not reachable", patience: 5 * time.Minute, mistakeToo: true, vague: true,
			gate: endpointGate, source: estimate, matches: says(`no such host`, `connection refused`, `no route to host`, `server misbehaving`, `network is unreachable`)},
		{id: "denied", words: "the caller lacks a permission", patience: 5 * time.Minute, mistakeToo: true, vague: true,
			source: estimate, matches: either(denied, says(status("401"), `Unauthori[sz]ed`))},
		{id: "not-visible", words: "something that it needs was not found", patience: 3 * time.Minute, mistakeToo: true, vague: true,
			source: estimate, matches: missing},

		// Lags come under these codes too, so this is read last.
		{id: "invalid", words: "the service rejects an argument", source: lasting,
			matches: says(`invalid`, `Validation ?(Error|Exception|Failed)`, `malformed`, `not (a )?valid`, `unsupported`,
				`not ?(supported|allowed|permitted)`, `must (be|not|have|contain|match|specify|start)`, `(is|are) required`, `Missing\w*Parameter`,
				`immutable`, `cannot be (changed|modified|updated)`, `overlap`, `Not ?Empty`, `out ?of ?range`, `too long`, `(pars|unmarshal)(e|ing|l?ing)?\b`,
				status("405|413|415|422|501"))},
		{id: "status-hidden", words: "the error does not show whether the service carried out the request",
			source: "runs of the Databricks provider", matches: statusHidden},
		{id: Unknown, words: "the service refused for a reason that is not known", patience: 2 * time.Minute, mistakeToo: true, vague: true,
			source: "most lags are over by then", matches: func(Failure) bool { return true }},
	}
})
