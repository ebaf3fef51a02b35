package cause

const (
	principalWords = `\b(principal|identity|object)[ _-]?ids?\b|\b(principals?|identity|identities)\b`
	missingWords   = `(not|n['’]t) (be |been |yet )?(found|exist|resolved)`
	sameSentence   = `([^.;]|\.\S)*`
)

// Signs in an error's code or its message. The gates' reply tables read the exported ones too.
var (
	missingRole = anyCase(`AuthorizationFailed`, `ForbiddenByRbac`, `MissingRequiredPermissions`,
		`\b(client|caller|principal|identity)\b`+sameSentence+`(not|n['’]t) have (\S+ ){0,6}(authorization|permissions?|access)\b`)
	missingPrincipal = anyCase(`(principal|identity)(id)?(NotFound|DoesNotExist)`, `AADSTS700016`,
		`(`+principalWords+`)`+sameSentence+missingWords,
		`(not|n['’]t|unable to|failed to) (find|resolve|locate) (\S+ ){0,4}(`+principalWords+`)`,
		missingWords+` in (the )?(AAD|Azure AD|(Azure )?Active Directory|(Microsoft )?Entra)\b`)
	inUse = anyCase(`CannotDeleteResource\b`, `InUse`, `NicReservedForAnotherVm`, `\b(nested|child) resources?\b`, `\bin use\b`,
		`\b(being|still) (used|referenced)\b`, `\b(still|is) (attached|allocated|associated) (to|with)\b`)
	otherOperation = anyCase(`another ?operation`, `operation ?(is )?(already |currently |still )?in[ -]?progress`,
		`DeploymentActive`, `not (in a )?terminal`, `\bRetryableError`, `ReferencedResourceNotProvisioned`)

	NoWorkers = anyCase("UnknownWorkerEnvironment", "any associated worker environments", "no worker environment with id",
		"Unknown worker environment", "worker env .* not found")
	NoRootStorage          = anyCase("StorageException.*(does not exist|not found|NotFound)", "Missing credentials to access")
	PermissionNotSpread    = anyCase("PERMISSION_NOT_PROPAGATED")
	NoMetastore            = anyCase("No metastore assigned", "METASTORE_DOES_NOT_EXIST")
	NoIdentityFederation   = anyCase("permission assignment.* not (available|supported)")
	NotInWorkspace         = anyCase("not in workspace")
	WorkspaceNetworkDenied = anyCase("Unauthorized network access", "Unauthorized access to Org", "IP access list", "IP ACL")
	GoogleAPIDisabled      = anyCase("has not been used in project", "SERVICE_DISABLED", "accessNotConfigured")
	DBFSDisabled           = anyCase("DBFS_DISABLED", "DBFS root (is )?disabled", "DBFS root.* (is|has been) disabled")
)

// GoogleAPIDisabledHint goes with GoogleAPIDisabled.
const GoogleAPIDisabledHint = "The API is not enabled in the Google project, or was enabled only just now. " +
	"Enable it, as google_project_service does, and check that the gate depends on that."
