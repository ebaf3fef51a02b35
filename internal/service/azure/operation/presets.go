package operation

import (
	"strings"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Preset says where one kind of resource keeps its real state, and what the words mean there.
type Preset struct {
	StatePath, ErrorPath string
	// Ready and Failed are lists of words, with spaces between them.
	Ready, Failed string
	// Expand is a $expand that the state needs.
	Expand string
	// Requires is a JMESPath test that must be true beside a ready word. Unmet is the state to report while it is not.
	Requires, Unmet string
	AlsoReady       Exception
	// Pending explains words that are neither ready nor failed. Its keys are in lower case.
	Pending map[string]PendingWord
	// ListsLocks takes the target for a scope, and waits until it has no lock. Such a preset has no path or words.
	ListsLocks bool
}

// Exception is a word that is ready only where a JMESPath test is true. Where says that for the manual.
type Exception struct{ Word, Test, Where string }

// PendingWord fails the wait once it has lasted for Grace, if that is set.
type PendingWord struct {
	Hint  message.Text
	Grace time.Duration
}

// Presets holds them by name.
var Presets = map[string]Preset{
	"automation_sync_job": {StatePath: "properties.provisioningState", ErrorPath: "properties.exception",
		Ready: "Completed", Failed: "Failed"},
	"automation_job": {StatePath: "properties.status", ErrorPath: "properties.exception", Ready: "Completed",
		Failed: "Failed Stopped Suspended"},
	"provider_registration": {StatePath: "registrationState", Ready: "Registered"},
	"feature_registration": {StatePath: "properties.state", Ready: "Registered", Pending: map[string]PendingWord{
		"pending": {Hint: "Pending means that Microsoft must approve this feature by hand, which usually " +
			"takes a support request."}}},
	"private_endpoint_connection": {
		StatePath: "properties.privateLinkServiceConnectionState.status", Ready: "Approved",
		Failed: "Rejected Disconnected"},
	"private_dns_link": {StatePath: "properties.virtualNetworkLinkState", Ready: "Completed"},
	"vnet_peering":     {StatePath: "properties.peeringState", Ready: "Connected", Failed: "Disconnected"},
	"image_builder_run": {StatePath: "properties.lastRunStatus.runState", Ready: "Succeeded",
		Failed: "Failed Canceled PartiallySucceeded"},
	"vm_run_command": {
		StatePath: "properties.instanceView.executionState", Expand: "instanceView", Ready: "Succeeded",
		Failed: "Failed TimedOut Canceled"},
	"data_factory_pipeline_run": {StatePath: "status", Ready: "Succeeded", Failed: "Failed Cancelled"},
	"certificate_order": {StatePath: "properties.status", Ready: "Issued",
		Failed: "Revoked Canceled Denied Expired"},
	"certificate_order_certificate": {StatePath: "properties.provisioningState", Ready: "Succeeded",
		Failed: "CertificateOrderFailed OperationNotPermittedOnKeyVault AzureServiceUnauthorizedToAccessKeyVault " +
			"KeyVaultDoesNotExist KeyVaultSecretDoesNotExist UnknownError"},
	"front_door_domain": {StatePath: "properties.domainValidationState", Ready: "Approved",
		Failed: "Rejected TimedOut InternalError"},
	"domain_services": {StatePath: "map(&serviceStatus, properties.replicaSets)", Ready: "Running",
		Failed:   "Failed TearingDown",
		Requires: "length(properties.replicaSets[?length(domainControllerIpAddress || `[]`) < `2`]) == `0`",
		Unmet:    "a replica set has fewer than two domain controllers"},
	"backup_instance": {StatePath: "properties.currentProtectionState", Ready: "ProtectionConfigured",
		Failed:    "ConfiguringProtectionFailed ProtectionError",
		ErrorPath: "properties.protectionErrorDetails.message || properties.protectionStatus.errorDetails.message"},
	"virtual_hub_routing": {StatePath: "properties.routingState", Ready: "Provisioned", Failed: "Failed",
		// A hub outside a Virtual WAN has no router until it gets an IP configuration.
		AlsoReady: Exception{Word: "None", Where: "for a Route Server's hub that has no router on the way",
			Test: "!(properties.virtualWan) && properties.provisioningState == 'Succeeded' && " +
				"!(properties.ipConfigurations && !(properties.virtualRouterIps))"}},
	"no_locks":      {ListsLocks: true},
	"kusto_cluster": {StatePath: "properties.state", Ready: "Running", Failed: "Deleted"},
	"postgresql_server": {StatePath: "properties.state", Ready: "Ready", Failed: "Disabled",
		Pending: map[string]PendingWord{"inaccessible": {Grace: time.Hour,
			Hint: "The server cannot use its encryption key. Check the key, the identity's role and the vault's firewall. " +
				"Once they are right, the server can take an hour to notice."}}},
}

// Other words stay out: Running, Created, Stopped and Active mean opposite things in different services.
var standardStates = Preset{Ready: "Succeeded Completed", Failed: "Failed Canceled Cancelled"}.states()

func (p Preset) states() wait.States {
	return observe.NewStates(strings.Fields(p.Ready), strings.Fields(p.Failed))
}
