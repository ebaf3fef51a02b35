package gatetest

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/gate/cluster"
	"terraform-provider-readiness/internal/sim"
)

// fault replaces one reply. cancel presses Ctrl-C.
type fault func(cancel func()) sim.Reply

// Late lets the service act after a pause, whether or not the client is still there.
func Late(pause time.Duration, meanwhile sim.Reply) sim.Reply {
	return func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		recorder, done := httptest.NewRecorder(), make(chan struct{})
		time.AfterFunc(pause, func() { service.ServeHTTP(recorder, r); close(done) })
		if meanwhile != nil {
			meanwhile(w, r, service)
			return
		}
		select {
		case <-r.Context().Done():
		case <-done:
			maps.Copy(w.Header(), recorder.Header())
			sim.Text(recorder.Code, recorder.Body.String())(w, r, service)
		}
	}
}

func faults(random *rand.Rand) map[string]fault {
	all := map[string]fault{}
	add := func(name string, reply sim.Reply) { all[name] = func(func()) sim.Reply { return reply } }
	timedOut := sim.APIError(400, "BAD_REQUEST", "Timed out after 60 seconds")
	for name, reply := range map[string]sim.Reply{
		"lost": sim.Reset, "hung": sim.Hang, "408": sim.Text(408, ""), "timed out": timedOut, "503": sim.Unavailable,
		"429":       sim.Text(429, "", "Retry-After", "3"),
		"plain 404": sim.Text(404, "404 page not found"), "gateway 404": sim.Text(404, `{"message":"no Route matched"}`),
		"false gone":    sim.APIError(404, "RESOURCE_DOES_NOT_EXIST", "No."),
		"false 403":     sim.APIError(403, "PERMISSION_DENIED", "No."),
		"false success": sim.Text(200, "{}"), "blank": sim.Blank, "login page": sim.LoginPage,
	} {
		add(name, reply)
		if name != "429" { // A service that throttles a request has not acted on it.
			add(name+", after acting", sim.After(reply))
		}
	}
	for _, around := range []time.Duration{time.Second, 4 * time.Second, 40 * time.Second} {
		pause := around + time.Duration(random.Int64N(int64(around)))
		add(fmt.Sprint("delayed by ", around), Late(pause, nil))
		add(fmt.Sprint("timed out, acting after ", around), Late(pause, timedOut))
		add(fmt.Sprint("502, acting after ", around), Late(pause, sim.Text(502, "")))
		all[fmt.Sprint("cancelled, acting after ", around)] = func(cancel func()) sim.Reply { cancel(); return Late(pause, nil) }
	}
	return all
}

// Owner is a gate that makes things.
type Owner struct {
	Definition *gate.Definition
	Arguments  string
	// Left names each thing that is left, in the ways that a warning might.
	Left func(*Cloud) [][]string
}

// Live runs create, refresh and destroy as Terraform would, with a fault at one request. It returns all that was said.
func (o Owner) Live(t *testing.T, c *Cloud, at int, inject fault) (said string, requests int) {
	var count atomic.Int64
	var cancel atomic.Pointer[func()]
	var cancelledAt atomic.Pointer[time.Time]
	intercept := sim.Always(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if count.Add(1) == int64(at) {
			inject(func() { cancelledAt.Store(new(time.Now())); (*cancel.Load())() })(w, r, service)
		} else {
			service.ServeHTTP(w, r)
		}
	})
	c.Workspace.Script("/api/", intercept)
	c.Data.Script("", intercept)
	step := func(run func(context.Context, *gate.Environment) gate.Response) gate.Response {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		cancel.Store(new(func() { stop() }))
		outcome := run(ctx, c.Environment(t))
		if pressed := cancelledAt.Swap(nil); pressed != nil && time.Since(*pressed) > 10*time.Second {
			t.Errorf("it ended %s after Ctrl-C", time.Since(*pressed))
		}
		said += fmt.Sprintln(outcome.Warnings, outcome.Failure)
		return outcome
	}

	state := Read(t, o.Definition, o.Arguments)
	state.Results = step(func(ctx context.Context, env *gate.Environment) gate.Response {
		return state.Run(ctx, gate.Create, gate.Request{Env: env}, nil)
	}).Results
	inState := state.Results != nil
	if inState && o.Definition == cluster.Definition {
		step(func(ctx context.Context, env *gate.Environment) gate.Response {
			outcome, gone := cluster.Refresh(ctx, env, state)
			inState = !gone
			return outcome
		})
	}
	for tries := 0; inState && tries < 2; tries++ {
		inState = step(func(ctx context.Context, env *gate.Environment) gate.Response {
			return state.Run(ctx, gate.Delete, gate.Request{Env: env, Prior: state}, nil)
		}).Failure != nil
	}
	if inState {
		t.Errorf("a second destroy failed too: %s", said)
	}
	time.Sleep(5 * time.Minute) // for late writes to land
	return said, int(count.Load())
}

// SurvivesAnyOneFault tries every fault at every request of a life.
func (o Owner) SurvivesAnyOneFault(t *testing.T) {
	t.Parallel()
	try := func(at int, name string, inject fault) (requests int) {
		c := NewCloud(t)
		defer c.close()
		synctest.Test(t, func(t *testing.T) {
			var said string
			said, requests = o.Live(t, c, at, inject)
			for _, names := range o.Left(c) {
				// A warning is for what could not be helped. Only a write that lands late is such a case.
				if !strings.Contains(name, "acting after") && !strings.Contains(name, "delayed") ||
					!slices.ContainsFunc(names, func(name string) bool { return strings.Contains(said, name) }) {
					t.Errorf("%s at request %d left %s, and said: %s", name, at, names, said)
				}
			}
			if inject == nil && strings.Contains(said, "{") {
				t.Errorf("a healthy life said: %s", said)
			}
		})
		return requests
	}
	for at := range try(0, "no fault", nil) {
		for name, inject := range faults(rand.New(rand.NewPCG(13, uint64(at)))) {
			try(at+1, name, inject)
		}
	}
}

var canaryName = regexp.MustCompile(`readiness-canary-[a-z0-9]+`)

// CanariesIn finds the canary's name in each of the things that were written.
func CanariesIn(written []string) (left [][]string) {
	for _, name := range written {
		left = append(left, []string{canaryName.FindString(name)})
	}
	return left
}
