package observe_test

import (
	"testing"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/testenv"
)

func TestWhatIsACode(t *testing.T) {
	for _, code := range []string{"AADSTS7000215", "InvalidSubnetID.NotFound", "RESOURCE_DOES_NOT_EXIST", "In Progress", "503", "1.2.3"} {
		testenv.Equal(t, observe.Code(code), code)
	}
	for _, text := range []string{"Password=x", "a@example.com", "user:password", "cannot connect to the database", "a1b2c3", "xKqmZpLwRtvBnYcHd"} {
		testenv.Equal(t, observe.Code(text), "other text")
	}
}
