package scan_test

import (
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan"
	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/testenv"
)

func TestAReportQuotesNoScript(t *testing.T) {
	enter(t, files{"main.tf": `resource "null_resource" "n" {
  triggers = { url = "https://example.com/health?code=private" }
  provisioner "local-exec" { command = "until curl -f https://example.com/health?code=private; do sleep 5; done" }
}`})
	result, err := scan.Run([]string{"."}, scan.Options{})
	testenv.NoError(t, err)
	var out strings.Builder
	testenv.NoError(t, report.Text(&out, result))
	testenv.NoError(t, report.JSON(&out, result))
	testenv.NoError(t, report.SARIF(&out, result, "test"))
	testenv.Contains(t, out.String(), "polled-command")
	testenv.Lacks(t, out.String(), "private")
}
