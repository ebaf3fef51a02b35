package checks

import (
	"testing"

	"github.com/databricks/databricks-sdk-go/service/catalog"
)

func TestTheSDKKnowsEachPrivilege(t *testing.T) {
	for kind := range privilegeModels {
		for _, privilege := range kind.Privileges() {
			// The manual has this one, and the SDK does not.
			if err := new(catalog.Privilege).Set(privilege); err != nil && privilege != "EXTERNAL_USE_LOCATION" {
				t.Errorf("%s: %v", kind, err)
			}
		}
	}
}
