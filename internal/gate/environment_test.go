package gate_test

import (
	"errors"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/testenv"
)

func TestAnUnknownSettingDoesNotFallBackToTheEnvironment(t *testing.T) {
	t.Setenv("DATABRICKS_TOKEN", "from-the-environment")
	for _, block := range []cty.Value{
		cty.DynamicVal,
		cty.ObjectVal(map[string]cty.Value{"databricks": cty.ObjectVal(map[string]cty.Value{"token": cty.UnknownVal(cty.String)})}),
	} {
		settings, problems := gate.ReadSettings(block)
		testenv.NoError(t, problems.Err())
		_, err := gate.NewEnvironment(settings, testenv.Network(), "test").Databricks(databricks.Target{})
		testenv.Equal(t, errors.Is(err, gate.ErrUnknownSettings), true)
	}
}
