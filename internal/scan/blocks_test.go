package scan_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestNestedStructuresAreWrittenAsBlocks(t *testing.T) {
	const project = `
provider "databricks" {
  host      = var.host
  client_id = var.id
}
resource "aws_iam_role" "r" {}
resource "time_sleep" "s" {
  create_duration = "1m"
  depends_on      = [aws_iam_role.r]
}
resource "databricks_external_location" "l" {
  credential_name = "c"
  depends_on      = [time_sleep.s]
  %s
}
`
	for location, want := range map[string]string{
		`url = var.url`:                         `storage { credential = "c" url = var.url }`,
		"for_each = var.urls\nurl = each.value": `dynamic "storage" { for_each = var.urls content { credential = "c" url = storage.value } }`,
	} {
		enter(t, files{"main.tf": fmt.Sprintf(project, location)})
		wait, all := written(t, true)
		testenv.Contains(t, wait.Reason+strings.Join(strings.Fields(fmt.Sprint(all)), " "), want,
			`provider "readiness" { databricks { client_id = var.id } }`)
	}
}
