//go:build bench

package bench_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/retry"

	"terraform-provider-readiness/internal/wait"
)

const timeout = 20 * time.Minute

// waiter blocks on a service, and says whether it let the dependents go on.
type waiter struct {
	name string
	wait func(*service, *rand.Rand) (released bool)
}

var observations = map[condition]wait.Observation{
	working: {Verdict: wait.Ready}, broken: {Verdict: wait.Failed}, refusing: {Verdict: wait.Doubtful, Grace: wait.DefaultGrace},
}

func engine(window time.Duration) waiter {
	name := "readiness"
	if window > 0 {
		name += fmt.Sprintf(", %s window", window)
	}
	return waiter{name, func(s *service, r *rand.Rand) bool {
		policy := wait.DefaultPolicy(timeout, window)
		policy.Random = r.Float64
		check := wait.Check{Name: "service", Probe: func(context.Context) wait.Observation { return observations[s.ask()] }}
		return wait.Run(context.Background(), policy, []wait.Check{check}, nil).Outcome == wait.Opened
	}}
}

var words = map[condition]string{starting: "InProgress", working: "Succeeded", broken: "Failed"}

func stateChangeConf(inARow int) waiter {
	name := "StateChangeConf"
	if inARow > 1 {
		name += fmt.Sprintf(", %d in a row", inARow)
	}
	return waiter{name, func(s *service, _ *rand.Rand) bool {
		conf := retry.StateChangeConf{
			Pending: []string{words[starting]}, Target: []string{words[working]}, Timeout: timeout, ContinuousTargetOccurence: inARow,
			Refresh: func() (any, string, error) {
				if is := s.ask(); is != refusing {
					return s, words[is], nil
				}
				return nil, "", errors.New("401")
			},
		}
		_, err := conf.WaitForStateContext(context.Background())
		return err == nil
	}}
}

// Do serves the service as an ARM operation that sends no Retry-After.
func (s *service) Do(request *http.Request) (*http.Response, error) {
	is, status := s.ask(), http.StatusOK
	if is == refusing {
		status = http.StatusUnauthorized
	}
	return &http.Response{Request: request, StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(`{"status":"` + words[is] + `"}`))}, nil
}

var azcorePoller = waiter{"azcore poller", func(s *service, _ *rand.Rand) bool {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	accepted := &http.Response{
		Request: httptest.NewRequest(http.MethodDelete, "https://arm.example.test/thing", nil), StatusCode: http.StatusAccepted, Body: http.NoBody,
		Header: http.Header{"Azure-Asyncoperation": {"https://arm.example.test/operation"}},
	}
	poller, err := runtime.NewPoller[struct{}](accepted, runtime.NewPipeline("bench", "v1.0.0", runtime.PipelineOptions{}, &policy.ClientOptions{Transport: s}), nil)
	if err != nil {
		panic(err)
	}
	_, err = poller.PollUntilDone(ctx, nil)
	return err == nil
}}

// loop is "until curl -f; do sleep 1; done" with a time limit. It knows no terminal state.
func loop(inARow int) waiter {
	name := "1 s loop"
	if inARow > 1 {
		name += fmt.Sprintf(", %d in a row", inARow)
	}
	return waiter{name, func(s *service, _ *rand.Rand) bool {
		for passes := 0; time.Since(s.born) < timeout; time.Sleep(time.Second) {
			if passes++; s.ask() != working {
				passes = 0
			} else if passes == inARow {
				return true
			}
		}
		return false
	}}
}

func sleep(seconds time.Duration) waiter {
	return waiter{fmt.Sprintf("sleep %d s", seconds), func(*service, *rand.Rand) bool {
		time.Sleep(seconds * time.Second)
		return true
	}}
}
