package gate_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/gatetest"
	"terraform-provider-readiness/internal/gate/workspace"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/trace"
)

// traced returns the trace that the waits write.
func traced(t *testing.T, waits func(t *testing.T)) (text string, records []trace.Record) {
	path := filepath.Join(t.TempDir(), "trace.jsonl")
	t.Setenv("READINESS_TRACE_FILE", path)
	synctest.Test(t, waits)
	content, err := os.ReadFile(path)
	testenv.NoError(t, err)
	for line := range strings.Lines(string(content)) {
		if line == "\n" { // Writers that meet can leave one.
			continue
		}
		records = append(records, trace.Record{})
		testenv.NoError(t, json.Unmarshal([]byte(line), &records[len(records)-1]))
	}
	return string(content), records
}

func TestATraceShowsARenamedFieldAndNoValue(t *testing.T) {
	c := gatetest.NewCloud(t)
	c.Workspace.Script("/Me", sim.For(5*time.Second, sim.APIError(400, "BAD_REQUEST", "worker env private-name not found, said alice")),
		sim.Always(sim.Text(200, `{"userId":"private-id","groups":[{"size":77123,"admin":true}]}`, "X-Request-Id", "request-7")))
	text, records := traced(t, func(t *testing.T) {
		c.Run(t, workspace.Definition, gate.Create, gatetest.Host+`checks = ["identity"]; timeouts = { create = "25s" }; on_failure = "warn"`)
	})
	testenv.Equal(t, len(records), 5)
	testenv.InOrder(t, text, `{"version":1,`, `"program":"test",`, `"gate":"readiness_workspace_gate",`+
		`"targets":["https://one.cloud.databricks.com"],"checks":["identity"],"operation":"create"`, `"timeout_seconds":25,"stable_for_seconds":10`,
		`"check":"identity"`, `"verdict":"pending","words":"HTTP 400 BAD_REQUEST","matched":"worker env not found"`,
		`"words":"HTTP 200 with no id"`, `"method":"GET","host":"one.cloud.databricks.com"`,
		`"status":200,"request_id":"request-7"`, `"shape":"{groups: [{admin: bool, size: number}], userId: string}"`,
		`"outcome":"timed_out"`, `"ready_after_seconds":null`, `"cause":"identity: HTTP 200 with no id"`)
	testenv.AtLeast(t, records[3].Attempts.Count, 10)
	testenv.Lacks(t, text, "private-", "alice", "77123")
}

func TestNoGateTracesACredentialOrAMessage(t *testing.T) {
	c := gatetest.NewCloud(t)
	c.Workspace.AddPrincipal("Groups", "displayName", "readers")
	var sent sync.Map
	inKeys := func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if !isBearer {
			service.ServeHTTP(w, r)
			return
		}
		sent.Store(token, true)
		sim.Text(500, `{"`+token+`":1}`, "X-Request-Id", "\x1b"+token)(w, r, service)
	}
	text, records := traced(t, func(t *testing.T) {
		for _, w := range healthyWaits() {
			for _, reply := range []sim.Reply{nil, sim.Echo(400), inKeys} {
				c.Script(sim.Always(reply))
				w.prepare(c)
				c.Run(t, w.definition, w.op, w.arguments+briefly)
			}
		}
	})
	testenv.AtLeast(t, len(records), 9*len(healthyWaits()))
	testenv.Contains(t, text, "xml: DescribeInstancesResponse", `"shape":"{*: number}"`)
	for token := range sent.Range {
		testenv.Lacks(t, text, token.(string))
	}
	testenv.Lacks(t, text, sim.ClientSecret, sim.Token, "aws-secret", "Bearer", "Authorization:", "api-version", `\u001b`)
}

func TestManyGatesShareATrace(t *testing.T) {
	const gates = 50
	c := gatetest.NewCloud(t)
	_, records := traced(t, func(t *testing.T) {
		var running sync.WaitGroup
		for range gates {
			running.Go(func() { c.Run(t, workspace.Definition, gate.Create, gatetest.Host+`min_wait = "20s"`) })
		}
		running.Wait()
	})
	ends := map[string]string{}
	for _, record := range records {
		if end := record.End; end != nil {
			ends[record.Wait] = fmt.Sprint(end.Outcome, " ", *end.ReadyAfterSeconds, " ", end.WaitedSeconds)
			testenv.Equal(t, ends[record.Wait], "opened 10 20")
		}
	}
	testenv.Equal(t, len(ends), gates)
}

func TestATraceThatCannotBeWrittenFailsNoWait(t *testing.T) {
	t.Setenv("READINESS_TRACE_FILE", filepath.Join(t.TempDir(), "absent", "trace.jsonl"))
	c := gatetest.NewCloud(t)
	synctest.Test(t, func(t *testing.T) {
		response, said := c.Run(t, workspace.Definition, gate.Create, gatetest.Host)
		testenv.Equal(t, gate.Ready.Get(response.Results), true)
		testenv.Contains(t, said, "The trace file cannot be written", "no such file")
	})
}
