//go:build bench

package bench_test

import (
	"encoding/json"
	"os"
	"testing"

	"terraform-provider-readiness/internal/cause"
	"terraform-provider-readiness/internal/testenv"
)

// reportedError is one line of the file that READINESS_ERRORS names.
type reportedError struct {
	ResourceType  string `json:"resource_type"`
	Action, Error string
	// Label is transient or permanent. Outcome is refused, made or unknown.
	Label, Outcome string
	// Ambiguous marks a text that both a lag and a mistake give.
	Ambiguous bool
}

// Every error is taken to follow a change. That is how a lag comes, and it is the harder case for a mistake.
func TestCausesOfReportedErrors(t *testing.T) {
	path := os.Getenv("READINESS_ERRORS")
	if path == "" {
		t.Skip("READINESS_ERRORS names no file of labeled errors")
	}
	file, err := os.Open(path)
	testenv.NoError(t, err)
	defer func() { testenv.NoError(t, file.Close()) }()

	var lags, resumed, known, mistakes, stopped int
	for decoder := json.NewDecoder(file); decoder.More(); {
		var e reportedError
		testenv.NoError(t, decoder.Decode(&e))
		verdict := cause.Classify(cause.Failure{Text: e.Error, ResourceType: e.ResourceType, Action: e.Action, Changed: true})
		switch {
		case e.Label == "transient" && e.Outcome == "refused":
			lags++
			if verdict.Patience > 0 {
				resumed++
				if verdict.ID != cause.Unknown {
					known++
				}
			}
		case e.Label == "permanent" && !e.Ambiguous:
			mistakes++
			if verdict.Patience == 0 {
				stopped++
			}
		}
	}
	t.Logf("resumes after %d of %d refusals that time clears, %d with a named cause; stops at once on %d of %d plain mistakes",
		resumed, lags, known, stopped, mistakes)
	if lags == 0 || resumed*100 < lags*85 {
		t.Error("missed: resume after 85% of the refusals that time clears")
	}
	if mistakes == 0 || stopped*100 < mistakes*70 {
		t.Error("missed: stop at once on 70% of the plain mistakes")
	}
}
