package wait_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"terraform-provider-readiness/wait"
)

var deployStates = wait.States{"live": wait.Ready, "crashed": wait.Failed}

// deployed asks a service that answers with one word.
func deployed(url string) wait.Probe {
	return func(ctx context.Context) wait.Observation {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return wait.Observation{Verdict: wait.Failed, State: "bad URL", Detail: err.Error()}
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return wait.Observation{State: "no reply", Detail: err.Error()}
		}
		defer response.Body.Close()
		word, err := io.ReadAll(io.LimitReader(response.Body, 100))
		if err != nil || response.StatusCode != http.StatusOK {
			return wait.Observation{State: response.Status}
		}
		return deployStates.Judge("the deployment", string(word))
	}
}

// In a Terratest test, the URL would come from terraform.Output, and an error would go to t.Fatal.
func Example() {
	var requests atomic.Int32
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) <= 2 {
			_, _ = io.WriteString(w, "starting")
		} else {
			_, _ = io.WriteString(w, "live")
		}
	}))
	defer service.Close()

	policy := wait.Policy{Timeout: time.Minute, StableFor: 100 * time.Millisecond, MinInterval: 20 * time.Millisecond}
	report := wait.Run(context.Background(), policy, []wait.Check{{Name: "app", Probe: deployed(service.URL)}}, nil)

	fmt.Println("error:", report.Err())
	for _, span := range report.Timelines[0].Spans {
		fmt.Println(span.State)
	}
	// Output:
	// error: <nil>
	// the deployment is "starting"
	// the deployment is "live"
}
