package jsonpath_test

import (
	"strings"
	"testing"

	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func judge(path, document string) wait.Observation {
	states := observe.NewStates([]string{"Up", "0", "true"}, []string{"Failed"})
	seen, _ := jsonpath.MustParse(path).Judge(jsonpath.NewDocument([]byte(document)), states)
	return seen
}

func TestAnElementWithNoStateKeepsAListPending(t *testing.T) {
	const whole = `{"n":1,"s":"Up","a]|b":"Up","status":{"phase":"Up"},"parts":[{"type":"Ready","s":"Up"}]}`
	with := func(item string) string {
		return `{"items":[` + whole + `,` + item + `],"byName":{"a":` + whole + `,"b":` + item + `}}`
	}
	for _, path := range []string{
		"items[*].status.phase", "items[].status.phase", "items[ * ] . s", "items[0:2].s", "items[::-1].s", `items[*]."a]|b"`,
		"byName.*.s", "byName.*.status.phase", "byName | *.s", "values(byName)[*].s",
		"items[?n > `0`].s", "items[?n != '[|\\''].s", "items[?n].parts[?type == 'Ready'].s",
		"items[*].parts[*].s", "items[].parts[].s", "items[*].parts[0].s", "items[*].status.*",
		"items[*].parts[?type == 'Ready'].s[]", "items[*].parts[?type == 'Ready'][].s", "items[].parts[] | [?type == 'Ready'].s",
		"items[*].status | [*].phase", "(items[*].s)", "items[*].s || 'none'", "absent || items[*].s", "items && items[*].s",
		"[items[*].s, byName.a.s]", "[items[*].s, byName.*.s][]", "items[*].{x: s}.x", "items[*].[s, status.phase]",
		"sort(items[*].s)", "items[*].s | sort(@)", "sort_by(items, &n)[*].s", "map(&s, items)", "map(&parts[*].s, items)",
	} {
		if seen := judge(path, with(whole)); seen.Verdict != wait.Ready {
			t.Errorf("%s stays shut on whole items: %s", path, seen.State)
		}
		for _, item := range []string{`{"n":2,"parts":[{"type":"Ready"}]}`, `{"n":2,"s":null,"status":{},"parts":[]}`} {
			if seen := judge(path, with(item)); seen.Verdict != wait.Pending {
				t.Errorf("%s has verdict %d beside %s", path, seen.Verdict, item)
			}
		}
	}
}

func TestWhatAPathLeavesOutOnPurpose(t *testing.T) {
	const document = `{"items":[{"s":"Up","nodes":[{"s":"Up"}],"bad":"Failed"},{"nodes":[]}]}`
	for _, path := range []string{
		"items[?s].s", "items[?nodes].nodes[].s", "items[:1].s", "items[*].s | [0]", "length(items[*].error)",
		"items[*].error || ['Up']", "items[*].not_null(s, 'Up')", "[length(items[*].error), items[0].s]", "!(items[*].error)",
	} {
		if seen := judge(path, document); seen.Verdict != wait.Ready {
			t.Errorf("%s stays shut: %s", path, seen.State)
		}
	}
	testenv.Equal(t, judge("items[*].bad", document).Verdict, wait.Failed)
	testenv.Equal(t, judge("items[*].s", document).State, "no value at items[*].s for an element")
}

func TestTheHintForAnUnlistedState(t *testing.T) {
	for offer, words := range map[string]string{
		"ready":  "Done ACTIVE Available CREATE_COMPLETE DeploymentReady healthy InService",
		"failed": "FAILED Error UPDATE_FAILED ProvisioningFailed Cancelled TimedOut CrashLoopBackOff UPDATE_ROLLBACK_COMPLETE",
		"": "STARTING Pending RUNNING InProgress Queued Accepted 3 0.5 false NOT_READY NotReady Unavailable Inactive Stopped " +
			"DELETE_COMPLETE PartiallySucceeded WAITING_FOR_READY ScalingUp NoError Degraded Unknown Incomplete",
	} {
		for word := range strings.FieldsSeq(words) {
			hint := message.Spell(jsonpath.Judge(observe.NewStates([]string{"Splendid"}, nil), "s", word).Hint, message.HCL)
			for _, list := range []string{"ready", "failed"} {
				if strings.Contains(hint, "{ "+list+" = [") != (list == offer) {
					t.Errorf("%s should be offered as %q: %s", word, offer, hint)
				}
			}
		}
	}
	testenv.Lacks(t, message.Spell(jsonpath.Judge(observe.NewStates([]string{"DELETED"}, nil), "s", "ACTIVE").Hint, message.HCL), "ready =")
}

func TestReasons(t *testing.T) {
	for document, want := range map[string]string{
		`{"health":{"status":"FAILED","summary":"No launch","message":"No launch"}}`:            "No launch",
		`{"state_message":"Finding nodes","termination_reason":{"code":"QUOTA"}}`:               "Finding nodes; QUOTA",
		`{"state":{"state_message":"Queued"}}`:                                                  "Queued",
		`{"pending_config":{"served_entities":[{"state":{"deployment_state_message":"OOM"}}]}}`: "OOM",
		`{"properties":{"error":{"code":"C","message":"M","details":[{"message":"D"}]}}}`:       "C; M; D",
		`{"why":["a",null,{"b":1}],"message":"usual"}`:                                          `a; {"b":1}`,
		`{"why":"","message":"usual"}`:                                                          "usual",
		`{"message":{"key":"private"},"other":"private"}`:                                       "",
		`<html>`: "",
	} {
		testenv.Equal(t, jsonpath.NewDocument([]byte(document)).Reason(jsonpath.MustParse("why")), want)
	}
}
