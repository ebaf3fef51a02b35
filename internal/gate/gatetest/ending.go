package gatetest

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

// InVirtualTime runs a subtest on a cloud of its own.
func InVirtualTime(t *testing.T, name string, test func(*testing.T, *Cloud)) {
	t.Run(name, func(t *testing.T) {
		c := NewCloud(t)
		synctest.Test(t, func(t *testing.T) { test(t, c) })
	})
}

// Ending is how a wait ended, with all that it said.
type Ending struct {
	T *testing.T
	gate.Response
	Said string
}

// WaitIn runs a create with the given provider.
func WaitIn(t *testing.T, env *gate.Environment, definition *gate.Definition, arguments string) Ending {
	t.Helper()
	outcome := Read(t, definition, arguments).Run(t.Context(), gate.Create, gate.Request{Env: env}, nil)
	return Ending{t, outcome, fmt.Sprint(outcome.Warnings, outcome.Failure)}
}

// Wait runs a create with a new provider.
func (c *Cloud) Wait(t *testing.T, definition *gate.Definition, arguments string) Ending {
	t.Helper()
	return WaitIn(t, c.Environment(t), definition, arguments)
}

// ProviderOn is a provider with these settings alone.
func ProviderOn(t *testing.T, network httpcall.Network, settings string) *gate.Environment {
	t.Helper()
	parsed, problems := gate.ReadSettings(Object(t, settings))
	testenv.NoError(t, problems.Err())
	return gate.NewEnvironment(parsed, network, "test")
}

// WaitOnLoopback is for what needs real sockets, and so real time. It polls fast.
func WaitOnLoopback(t *testing.T, settings string, definition *gate.Definition, arguments string) Ending {
	t.Helper()
	const quick = `stable_for = "0s"; polling = { min_interval = "10ms", max_interval = "50ms" }; `
	return WaitIn(t, ProviderOn(t, testenv.Network(), settings), definition, quick+arguments)
}

// Opens expects no error.
func (e Ending) Opens() Ending {
	e.T.Helper()
	if e.Failure != nil {
		e.T.Fatalf("the gate stayed shut: %s", e.Said)
	}
	return e
}

// Fails expects an error that has the parts in order.
func (e Ending) Fails(parts ...string) Ending {
	e.T.Helper()
	if e.Failure == nil {
		e.T.Fatalf("the gate opened, and should have said %q", parts)
	}
	testenv.InOrder(e.T, fmt.Sprint(e.Failure), parts...)
	return e
}

// FailsIf is Fails for a table, whose rows with no complaint open.
func (e Ending) FailsIf(complaint []string) {
	e.T.Helper()
	if len(complaint) == 0 {
		e.Opens()
	} else {
		e.Fails(complaint...)
	}
}

// Result reads a string, a number or, as "output.id", an element of a map. Null is empty.
func (e Ending) Result(path string) string {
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

// OnceEach is a script that gives each reply in turn.
func OnceEach(replies ...sim.Reply) (steps []sim.Step) {
	for _, reply := range replies {
		steps = append(steps, sim.Times(1, reply))
	}
	return steps
}
