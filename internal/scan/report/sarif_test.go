package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/scan/report"
	"terraform-provider-readiness/internal/testenv"
)

type decodedRun struct {
	Tool struct {
		Driver struct {
			Rules []struct {
				ID                    string
				FullDescription, Help struct{ Text string }
			}
		}
	}
	Results []struct {
		RuleID                          string
		PartialFingerprints, Properties map[string]string
		Suppressions                    []map[string]string
	}
}

func sarifAt(t *testing.T, line int) decodedRun {
	problem := module.Problem{File: "a.tf", Line: line, Rule: "missing-triggers", Message: "It is bad."}
	var out strings.Builder
	testenv.NoError(t, report.SARIF(&out, report.Result{
		Waits: []*advice.Wait{
			{File: "a.tf", Line: line, Address: "time_sleep.a", Advice: advice.Replace, Rule: "role"},
			{File: "a.tf", Line: line, Address: "time_sleep.b", Advice: advice.Delete, Rule: "lock", Ignored: "why"},
			{File: "b.tf", Line: line, Address: "time_sleep.a", Advice: advice.Keep, Rule: "unknown"},
		},
		Problems: []module.Problem{problem},
		Ignored:  []report.IgnoredProblem{{Problem: problem, Reason: "because"}},
	}, "1.0.0"))
	var document struct{ Runs []decodedRun }
	testenv.NoError(t, json.Unmarshal([]byte(out.String()), &document))
	return document.Runs[0]
}

func TestSARIFKeepsItsReleasedRuleIDs(t *testing.T) {
	run := sarifAt(t, 1)
	var got string
	for _, rule := range run.Tool.Driver.Rules {
		got += rule.ID + " "
		testenv.NotEqual(t, rule.FullDescription.Text, "")
		testenv.NotEqual(t, rule.Help.Text, "")
	}
	for _, result := range run.Results {
		got += fmt.Sprint("\n", result.RuleID, " ", result.Properties["rule"], " ", result.Suppressions)
	}
	testenv.Equal(t, got, "replace delete keep problem "+`
replace role []
delete lock [map[justification:why kind:inSource]]
keep unknown []
problem missing-triggers []
problem missing-triggers [map[justification:because kind:inSource]]`)
}

func TestSARIFFingerprintsDifferAndSurviveAMove(t *testing.T) {
	const key = "primaryLocationLineHash"
	moved, seen := sarifAt(t, 40).Results, map[string]bool{}
	for i, result := range sarifAt(t, 1).Results {
		testenv.Equal(t, moved[i].PartialFingerprints[key], result.PartialFingerprints[key])
		seen[result.PartialFingerprints[key]] = true
	}
	testenv.Equal(t, len(seen), 5)
}
