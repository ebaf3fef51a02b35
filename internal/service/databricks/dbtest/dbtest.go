// Package dbtest holds what the tests of the Databricks packages share.
package dbtest

import (
	"strings"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/internal/service/databricks/auth"
	"terraform-provider-readiness/internal/service/databricks/checks"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

// BadToken is a workspace's reply to a token that it does not know.
var BadToken = sim.Text(403, `{"error_code":403,"message":"Invalid access token."}`)

// GatewayErrors are bodies that something in front of a workspace may send, with any status.
var GatewayErrors = []string{
	`{"message":"Not Found"}`, `{"statusCode":502,"message":"Bad Gateway"}`, `{"detail":"Not Found"}`,
	`{"errors":[{"message":"no"}]}`, `{"schemas":["urn:ietf:params:scim:api:messages:2.0:Error"],"detail":"no"}`,
}

// Host parses a host that must be valid.
func Host(t testing.TB, text string) databricks.Host {
	t.Helper()
	parsed, err := databricks.ParseHost(text)
	testenv.NoError(t, err)
	return parsed
}

// Open opens a session that must have credentials, or need none.
func Open(t testing.TB, client httpcall.Client, settings auth.Settings, target databricks.Target) *databricks.Session {
	t.Helper()
	session, err := auth.Access{Client: client, Settings: settings}.Open(target)
	testenv.NoError(t, err)
	return session
}

// WithToken opens a session with the simulator's token.
func WithToken(t testing.TB, address string) *databricks.Session {
	t.Helper()
	return Open(t, testenv.Client(), nil, databricks.Target{Host: Host(t, address), Token: sim.Token})
}

// Identity is the simplest check of a session.
func Identity(session *databricks.Session) wait.Probe {
	return checks.Workspace{Session: session}.Read("identity")
}

// Text is all that an observation says.
func Text(seen wait.Observation) string {
	return strings.Join(append([]string{seen.State, seen.Detail, message.Spell(seen.Hint, message.HCL)}, seen.Items...), " | ")
}

// WantVerdict expects the verdict, and each of the parts in the observation's Text.
func WantVerdict(t testing.TB, seen wait.Observation, verdict wait.Verdict, parts ...string) {
	t.Helper()
	if seen.Verdict != verdict {
		t.Errorf("verdict %d, want %d: %s", seen.Verdict, verdict, Text(seen))
	}
	testenv.Contains(t, Text(seen), parts...)
}
