package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/testenv"
)

func TestText(t *testing.T) {
	result := report.Result{
		Waits: []*advice.Wait{
			{
				File: "a.tf", Line: 3, Address: "time_sleep.a", CreateSeconds: new(90.0), DestroySeconds: new(600.0),
				Advice: advice.Replace, Gate: "readiness_access_gate", Cause: "role",
				Reason: strings.Repeat("word ", 16), Obstacle: "It is JSON.",
			},
			{
				File: "a.tf", Line: 9, Address: "time_sleep.b", DestroySeconds: new(120.0), Advice: advice.Replace,
				Rewritable: true, Gate: "readiness_drain_gate",
			},
			{File: "b.tf", Line: 1, Address: "time_sleep.c", Advice: advice.Delete},
			{File: "b.tf", Line: 5, Address: "time_sleep.d", CreateSeconds: new(600.0), Advice: advice.Keep},
		},
		Problems: []module.Problem{{File: "c\n.tf", Line: 2, Message: "It is bad."}},
	}
	var out strings.Builder
	testenv.NoError(t, report.Text(&out, result))
	testenv.Equal(t, out.String(), `a.tf:3
  time_sleep.a waits 90s on create and 10m on destroy
  Advice:  replace with readiness_access_gate
  Cause:   role
  Reason:  word word word word word word word word word word word word word word
           word word
  By hand: It is JSON.

a.tf:9
  time_sleep.b waits 2m on destroy
  Advice:  replace with readiness_drain_gate (--write can do it)

b.tf:1
  time_sleep.c waits for an unknown time
  Advice:  delete

b.tf:5
  time_sleep.d waits 10m on create
  Advice:  keep

Problems

c\n.tf:2
  It is bad.

Found 4 waits and 1 problem.
2 to replace (1 with --write), 1 to delete, 1 to keep.
Gates would replace 90s of sleep. A trial shows how much of that they save.
Start with --trial --write: it only adds files, and never fails an apply.
`)
}

func TestNamesStayText(t *testing.T) {
	const name = "a:b #?%\x1b[31m\u009b\u202e\x7f.tf"
	result := report.Result{
		Waits:    []*advice.Wait{{File: name, Line: 1, Address: name, Reason: name, Advice: advice.Keep}},
		Problems: []module.Problem{{File: name, Line: 4, Message: name}},
	}
	var text, document, sarif strings.Builder
	testenv.NoError(t, report.Text(&text, result))
	testenv.NoError(t, report.JSON(&document, result))
	testenv.NoError(t, report.SARIF(&sarif, result, "1.0.0"))
	testenv.Lacks(t, text.String()+document.String()+sarif.String(), "\x1b", "\u009b", "\u202e", "\x7f")
	testenv.Contains(t, sarif.String(), `"uri": "./a:b%20%23%3F%25%1B%5B31m%C2%9B%E2%80%AE%7F.tf"`, `"level": "note"`,
		`"level": "error"`, `"startLine": 4`)
	if !json.Valid([]byte(sarif.String())) {
		t.Errorf("the SARIF is not JSON:\n%s", &sarif)
	}
	var decoded report.Result
	testenv.NoError(t, json.Unmarshal([]byte(document.String()), &decoded))
	testenv.Equal(t, decoded.Problems[0], result.Problems[0])
}

func TestEmptyListsAreNotNull(t *testing.T) {
	var out strings.Builder
	testenv.NoError(t, report.JSON(&out, report.Result{}))
	testenv.NoError(t, report.SARIF(&out, report.Result{}, "1.0.0"))
	testenv.Contains(t, out.String(), `"waits": []`, `"problems": []`, `"results": []`)
}
