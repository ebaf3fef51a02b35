package checks_test

import (
	"testing"

	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/internal/service/databricks/dbtest"
	"terraform-provider-readiness/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func workspaceAt(t *testing.T, address string) checks.Workspace {
	t.Helper()
	return checks.Workspace{Session: dbtest.WithToken(t, address)}
}

func anonymousAt(t *testing.T, address string) checks.Workspace {
	t.Helper()
	target := databricks.Target{Host: dbtest.Host(t, address), Anonymous: true}
	return checks.Workspace{Session: dbtest.Open(t, testenv.Client(), nil, target)}
}
