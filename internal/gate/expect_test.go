package gate_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/sim"
	"terraform-provider-readiness/internal/testenv"
)

// inVirtualTime runs a subtest on a cloud of its own.
func inVirtualTime(t *testing.T, name string, test func(*testing.T, *cloud)) {
	t.Run(name, func(t *testing.T) {
		c := newCloud(t)
		synctest.Test(t, func(t *testing.T) { test(t, c) })
	})
}

// ending is how a wait ended, with all that it said.
type ending struct {
	t *testing.T
	gate.Response
	said string
}

func waitIn(t *testing.T, env *gate.Environment, definition *gate.Definition, arguments string) ending {
	t.Helper()
	outcome := read(t, definition, arguments).Run(t.Context(), gate.Create, gate.Request{Env: env}, nil)
	return ending{t, outcome, fmt.Sprint(outcome.Warnings, outcome.Failure)}
}

func (c *cloud) wait(t *testing.T, definition *gate.Definition, arguments string) ending {
	t.Helper()
	return waitIn(t, c.environment(t), definition, arguments)
}

// providerOn is a provider with these settings alone.
func providerOn(t *testing.T, network httpcall.Network, settings string) *gate.Environment {
	t.Helper()
	parsed, problems := gate.ReadSettings(object(t, settings))
	testenv.NoError(t, problems.Err())
	return gate.NewEnvironment(parsed, network, "test")
}

// waitOnLoopback is for what needs real sockets, and so real time. It polls fast.
func waitOnLoopback(t *testing.T, settings string, definition *gate.Definition, arguments string) ending {
	t.Helper()
	const quick = `stable_for = "0s"; polling = { min_interval = "10ms", max_interval = "50ms" }; `
	return waitIn(t, providerOn(t, testenv.Network(), settings), definition, quick+arguments)
}

func (e ending) opens() ending {
	e.t.Helper()
	if e.Failure != nil {
		e.t.Fatalf("the gate stayed shut: %s", e.said)
	}
	return e
}

// fails expects an error that has the parts in order.
func (e ending) fails(parts ...string) ending {
	e.t.Helper()
	if e.Failure == nil {
		e.t.Fatalf("the gate opened, and should have said %q", parts)
	}
	testenv.InOrder(e.t, fmt.Sprint(e.Failure), parts...)
	return e
}

// failsIf is fails for a table, whose rows with no complaint open.
func (e ending) failsIf(complaint []string) {
	e.t.Helper()
	if len(complaint) == 0 {
		e.opens()
	} else {
		e.fails(complaint...)
	}
}

// result reads a string, a number or, as "output.id", an element of a map. Null is empty.
func (e ending) result(path string) string {
	name, key, isElement := strings.Cut(path, ".")
	value := e.Results[name]
	if isElement {
		value = value.AsValueMap()[key]
	}
	switch {
	case value.IsNull():
		return ""
	case value.Type() == cty.Number:
		return value.AsBigFloat().String()
	}
	return value.AsString()
}

// onceEach is a script that gives each reply in turn.
func onceEach(replies ...sim.Reply) (steps []sim.Step) {
	for _, reply := range replies {
		steps = append(steps, sim.Times(1, reply))
	}
	return steps
}

const shortTimeout = `stable_for = "0s"; timeouts = { create = "2s" }; `
