package jsonpath_test

import (
	"encoding/json"
	"testing"

	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestStates(t *testing.T) {
	states := observe.Override(observe.NewStates([]string{"Succeeded", "Running", " true ", "3", "2.0"}, []string{"Failed"}),
		wait.States{"running": wait.Pending})
	for document, want := range map[string]wait.Verdict{
		`" SUCCEEDED "`: wait.Ready, `true`: wait.Ready, `3`: wait.Ready, `2.0`: wait.Ready, `["Succeeded", 3]`: wait.Ready,
		`"failed"`: wait.Failed, `["Other", "Failed", "Succeeded"]`: wait.Failed, `[null, "Failed"]`: wait.Failed,
		`"Running"`: wait.Pending, `"Other"`: wait.Pending, `""`: wait.Pending, `"2"`: wait.Pending, `false`: wait.Pending,
		`null`: wait.Pending, `{}`: wait.Pending, `[]`: wait.Pending, `[[]]`: wait.Pending, `["Succeeded", null]`: wait.Pending,
	} {
		var value any
		if err := json.Unmarshal([]byte(document), &value); err != nil {
			t.Fatal(err)
		}
		if got := jsonpath.Judge(states, "status", value); got.Verdict != want {
			t.Errorf("%s: verdict %d, want %d", document, got.Verdict, want)
		}
	}
	testenv.Contains(t, message.Spell(jsonpath.Judge(states, "status", "Done").Hint, message.HCL), `states { ready = ["Done"] }`)
	testenv.Contains(t, jsonpath.Judge(states, "a.b", nil).State, "no value at a.b")
}
