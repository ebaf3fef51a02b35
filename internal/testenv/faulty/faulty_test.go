package faulty_test

import (
	"slices"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/cmd/faulty/cloud"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/testenv/faulty"
)

func TestMain(m *testing.M) { testenv.Main(m, testenv.FindCLI, faulty.Build) }

func TestTerraformSeesEachFault(t *testing.T) {
	p := faulty.NewProject(t, `
data "faulty_setting" "s" { name = "s" }
resource "faulty_thing" "t" {
  for_each = toset(["refused", "tainted", "landed", "drifts", "vanishes"])
  name     = each.key
  value    = data.faulty_setting.s.value
  tags     = ["x", "y"]
}`)
	p.Set("s", "one")
	p.Inject(cloud.Create, "refused", cloud.Fault{Error: "not yet", Calls: 1})
	p.Inject(cloud.Create, "tainted", cloud.Fault{Error: "half made", Calls: 1, Mode: cloud.Taint})
	p.Inject(cloud.Create, "landed", cloud.Fault{Error: "no reply", Calls: 1, Mode: cloud.Land})
	testenv.Contains(t, p.Fail("apply"), "not yet", "half made", "no reply")
	testenv.Equal(t, len(p.Failures()), 3)

	p.ForgetCalls()
	p.DriftForever("drifts", "two")
	p.Vanish("vanishes")
	p.Run("apply")
	testenv.Equal(t, strings.Join(slices.Sorted(slices.Values(p.Changes())), ", "),
		"create landed, create refused, create tainted, create vanishes, delete tainted, update drifts")
	testenv.Equal(t, len(p.Things("landed")), 2)
	testenv.Contains(t, p.Run("plan"), `"two" -> "one"`, "0 to add, 1 to change, 0 to destroy")
}
