package gate

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/wait"
)

func TestASummaryNamesALabeledCheckWithoutItsPath(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const url = "https://host/private"
		start := time.Now()
		probe := func(context.Context) wait.Observation {
			if at := time.Since(start); at > 10*time.Second && at < 20*time.Second {
				return wait.Observation{State: "down"}
			}
			return wait.Observation{Verdict: wait.Ready}
		}
		summary := summarize(wait.Run(t.Context(), wait.Policy{MinWait: time.Minute},
			[]wait.Check{{Name: "http[0]", Label: url, Target: url, Probe: probe}}, nil))
		if strings.Contains(summary, "private") || !strings.HasPrefix(summary, "Checked https://host. Waited") ||
			!strings.Contains(summary, "but https://host missed at") {
			t.Error(summary)
		}
	})
}
