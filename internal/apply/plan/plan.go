// Package plan reads Terraform's plans, and says whether a new one is within what is left of an approved one.
// It runs nothing, and its errors never hold a value, since plans hold secrets.
package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// These are the steps of a change, as Terraform names them.
const (
	Create = "create"
	Read   = "read"
	Update = "update"
	Delete = "delete"
	Forget = "forget"
	noOp   = "no-op"
)

// Plan is the part of `show -json` that says what an apply would do.
type Plan struct {
	Format    string `json:"format_version"`
	Errored   bool
	Variables map[string]struct{ Value any }
	Changes   []Change          `json:"resource_changes"`
	Drift     []Change          `json:"resource_drift"`
	Deferred  []json.RawMessage `json:"deferred_changes"`
	Outputs   map[string]Diff   `json:"output_changes"`
	Actions   []Invocation      `json:"action_invocations"`
	Prior     struct {
		Values struct {
			Root stateModule `json:"root_module"`
		}
	} `json:"prior_state"`
	Configuration struct {
		Root configModule `json:"root_module"`
	}
}

// Change is what a plan does to one object.
type Change struct {
	Address, Type, Name, Deposed string
	Previous                     string `json:"previous_address"`
	Provider                     string `json:"provider_name"`
	Reason                       string `json:"action_reason"`
	Diff                         `json:"change"`
}

// Diff holds the steps and the values of a change.
type Diff struct {
	Steps         []string `json:"actions"`
	Before, After any
	Unknown       any `json:"after_unknown"`
	Importing     any
}

// Invocation is one planned run of a Terraform action.
type Invocation struct {
	Address string
	Values  any `json:"config_values"`
	Unknown any `json:"config_unknown"`
	Trigger any `json:"lifecycle_action_trigger"`
}

type stateModule struct {
	Resources []struct {
		Address, Mode string
		Deposed       string `json:"deposed_key"`
		Values        any
	}
	Children []stateModule `json:"child_modules"`
}

type configModule struct {
	Resources []struct {
		Type, Name   string
		Provisioners []struct{}
	}
	Calls map[string]struct{ Module configModule } `json:"module_calls"`
}

// object names a resource instance's current object, or a deposed one.
type object struct{ address, deposed string }

func (c Change) object() object { return object{c.Address, c.Deposed} }

// Parse reads the output of `show -json`.
func Parse(text []byte) (*Plan, error) {
	var p Plan
	if decode(text, &p) != nil || !strings.HasPrefix(p.Format, "1.") {
		return nil, errors.New("the plan's JSON is not in a known format")
	}
	return &p, nil
}

// decode keeps every digit of a number.
func decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func (d Diff) is(steps ...string) bool { return slices.Equal(d.Steps, steps) }

// writes says whether the change does more than read.
func (d Diff) writes() bool { return !d.is(noOp) && !d.is(Read) }

// Destroys says whether the plan was made with -destroy. The JSON does not say, but any other plan has a reason for each delete.
func (p *Plan) Destroys() bool {
	return slices.ContainsFunc(p.Changes, func(c Change) bool { return c.is(Delete) && c.Deposed == "" && c.Reason == "" }) &&
		!slices.ContainsFunc(p.Changes, func(c Change) bool { return c.writes() && !c.is(Delete) && !c.is(Forget) })
}

// collect adds the values of the objects of one mode, managed or data.
func (m stateModule) collect(mode string, into map[object]any) map[object]any {
	for _, r := range m.Resources {
		if r.Mode == mode {
			into[object{r.Address, r.Deposed}] = r.Values
		}
	}
	for _, child := range m.Children {
		child.collect(mode, into)
	}
	return into
}

// provisioned adds the TYPE.NAME of each resource that has a provisioner, in whatever module.
func (m configModule) provisioned(into map[string]bool) map[string]bool {
	for _, r := range m.Resources {
		if len(r.Provisioners) > 0 {
			into[r.Type+"."+r.Name] = true
		}
	}
	for _, call := range m.Calls {
		call.Module.provisioned(into)
	}
	return into
}
