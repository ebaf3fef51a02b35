package auth

import "testing"

// This calls the check alone, since a sign-in that got past it would ask the machine's metadata address.
func TestMSIEndpointIsNeverPassedOver(t *testing.T) {
	t.Setenv("ARM_MSI_ENDPOINT", "http://127.0.0.1:1/token")
	if checkMSIEndpoint() == nil {
		t.Error("an endpoint that the SDK ignores was accepted")
	}
	t.Setenv("MSI_ENDPOINT", "http://127.0.0.1:1/token")
	if err := checkMSIEndpoint(); err != nil {
		t.Error(err)
	}
}
