//go:build bench

package bench_test

import (
	"context"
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
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/command"
	"terraform-provider-readiness/internal/gate/drain"
	"terraform-provider-readiness/wait"
)

// peerTimeout is longer than any service takes to settle.
const peerTimeout = 20 * time.Minute

// waiter blocks on a service, and says whether it let the dependents go on.
type waiter struct {
	name string
	wait func(*service, *rand.Rand) (released bool)
}

// timingOf is the policy that the product gives a gate with these arguments.
func timingOf(definition *gate.Definition, arguments map[string]cty.Value) wait.Policy {
	parsed := definition.Read(cty.ObjectVal(arguments), gate.AsResource)
	return parsed.Policy(parsed.MainOperation())
}

// byDefault is a gate with no timing argument.
func byDefault(definition *gate.Definition) waiter {
	return engine(definition.Name+", default", definition, map[string]cty.Value{})
}

func withWindow(definition *gate.Definition, window time.Duration) waiter {
	return engine(fmt.Sprintf("%s, stable_for = %s", definition.Name, window), definition,
		map[string]cty.Value{"stable_for": cty.StringVal(window.String())})
}

// engine has one check, as the peers do. Those of the drain and of the command gate are never cheap.
func engine(name string, definition *gate.Definition, arguments map[string]cty.Value) waiter {
	timing := timingOf(definition, arguments)
	cheap := definition != drain.Definition && definition != command.Definition
	return waiter{name, func(s *service, r *rand.Rand) bool {
		timing.Random = r.Float64
		check := wait.Check{Name: "service", Cheap: cheap, Probe: func(context.Context) (seen wait.Observation) {
			if s.ask() {
				seen.Verdict = wait.Ready
			}
			return seen
		}}
		return wait.Run(context.Background(), timing, []wait.Check{check}, nil).Outcome == wait.Opened
	}}
}

var words = map[bool]string{false: "InProgress", true: "Succeeded"}

// stateChangeConf uses the SDK's own backoff if the interval is zero.
func stateChangeConf(interval time.Duration, inARow int) waiter {
	name := "StateChangeConf, default"
	if interval > 0 {
		name = fmt.Sprintf("StateChangeConf, every %s", interval)
	}
	if inARow > 1 {
		name += fmt.Sprintf(", %d in a row", inARow)
	}
	return waiter{name, func(s *service, _ *rand.Rand) bool {
		conf := retry.StateChangeConf{
			Pending: []string{words[false]}, Target: []string{words[true]},
			Timeout: peerTimeout, PollInterval: interval, ContinuousTargetOccurence: inARow,
			Refresh: func() (any, string, error) { return s, words[s.ask()], nil },
		}
		_, err := conf.WaitForStateContext(context.Background())
		return err == nil
	}}
}

// Do serves the service as an ARM operation that sends no Retry-After.
func (s *service) Do(request *http.Request) (*http.Response, error) {
	body := strings.NewReader(`{"status":"` + words[s.ask()] + `"}`)
	return &http.Response{Request: request, StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(body)}, nil
}

var azcorePoller = waiter{"azcore poller, default", func(s *service, _ *rand.Rand) bool {
	ctx, cancel := context.WithTimeout(context.Background(), peerTimeout)
	defer cancel()
	accepted := &http.Response{
		Request:    httptest.NewRequest(http.MethodDelete, "https://arm.example.test/thing", nil),
		StatusCode: http.StatusAccepted, Body: http.NoBody,
		Header: http.Header{"Azure-Asyncoperation": {"https://arm.example.test/operation"}},
	}
	poller, err := runtime.NewPoller[struct{}](accepted,
		runtime.NewPipeline("bench", "v1.0.0", runtime.PipelineOptions{}, &policy.ClientOptions{Transport: s}), nil)
	if err != nil {
		panic(err)
	}
	_, err = poller.PollUntilDone(ctx, nil)
	return err == nil
}}

// loop is a shell loop around curl and "sleep 1" that counts passes.
func loop(inARow int) waiter {
	name := "1s loop"
	if inARow > 1 {
		name += fmt.Sprintf(", %d in a row", inARow)
	}
	return waiter{name, func(s *service, _ *rand.Rand) bool {
		for passes := 0; time.Since(s.born) < peerTimeout; time.Sleep(time.Second) {
			if passes++; !s.ask() {
				passes = 0
			} else if passes == inARow {
				return true
			}
		}
		return false
	}}
}

func sleep(seconds int) waiter {
	return waiter{fmt.Sprintf("sleep %ds", seconds), func(*service, *rand.Rand) bool {
		time.Sleep(time.Duration(seconds) * time.Second)
		return true
	}}
}
