package gate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/endpoint"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/operation"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

func TestFreeTextGoesNoFurtherThanTheError(t *testing.T) {
	const request = `url = "https://management.azure.com/bot123:abc/getMe", state_path = "state", states = { ready = ["up"] }`
	const text = "cannot connect: Server=db;Word=private"
	for definition, arguments := range map[*gate.Definition]string{
		endpoint.Definition:  `http = [{ ` + request + ` }]`,
		operation.Definition: `anonymous = true, ` + request,
	} {
		for _, reply := range []sim.Reply{
			sim.Text(200, `{"state":"`+text+`","`+text+`":1}`, "X-Request-Id", text),
			sim.Text(500, `{"error":{"code":"`+text+`","message":"no /bot123:abc","details":[{"code":"`+text+`"}]}}`),
		} {
			progressFile := filepath.Join(t.TempDir(), "progress")
			t.Setenv("READINESS_PROGRESS_FILE", progressFile)
			c := gatetest.NewCloud(t)
			c.ARM.Script("", sim.Always(reply))
			written, _ := traced(t, func(t *testing.T) {
				response, said := c.Run(t, definition, gate.Create, arguments+briefly+`; on_failure = "warn"`)
				testenv.Contains(t, said, text, "/[redacted]/getMe")
				testenv.Lacks(t, said, "bot123")
				testenv.Lacks(t, fmt.Sprintf("%#v", response.Results), "private")
			})
			progress, err := os.ReadFile(progressFile)
			testenv.NoError(t, err)
			testenv.Lacks(t, written+string(progress), "private", "bot123")
			testenv.Lacks(t, written, "getMe")
		}
	}
}

func TestAnEchoOfAPasswordInAPlainBodyIsHidden(t *testing.T) {
	gatetest.InVirtualTime(t, "PUT", func(t *testing.T, c *gatetest.Cloud) {
		c.ARM.Script("", sim.Always(sim.Text(400, `{"error":{"code":"Bad","message":"hunter2 is too weak for westus2"}}`)))
		_, said := c.Run(t, operation.Definition, gate.Create, `anonymous = true, url = "https://management.azure.com/x", `+
			`start = { method = "PUT", body = "{\"location\":\"westus2\",\"password\":\"hunter2\"}" }`+briefly)
		testenv.Contains(t, said, "[redacted] is too weak for westus2")
	})
}
