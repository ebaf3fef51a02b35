package provider

import (
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-readiness/internal/databricks"
)

func TestAnUnknownSettingDoesNotFallBackToTheEnvironment(t *testing.T) {
	t.Setenv("DATABRICKS_TOKEN", "from-the-environment")
	var described provider.SchemaResponse
	readiness{}.Schema(t.Context(), provider.SchemaRequest{}, &described)
	config := tftypes.NewValue(described.Schema.Type().TerraformType(t.Context()), tftypes.UnknownValue)

	_, err := readiness{}.readEnvironment(unchecked(config)).openDatabricks(databricks.Target{})
	if !errors.Is(err, errUnknownSettings) {
		t.Errorf("got %v", err)
	}
}
