package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/apply/plan"
)

// event is a line of the CLI's -json output.
type event struct {
	Type       string
	Message    string `json:"@message"`
	Diagnostic diagnostic
	Outputs    map[string]output
	Hook       struct {
		Resource struct{ Addr string }
		// Action is a step's name, or for a Terraform action an object with its address.
		Action json.RawMessage
	}
}

type output struct {
	Sensitive bool
	Value     json.RawMessage
}

type diagnostic struct {
	Severity, Summary, Detail, Address string
	Range                              *struct {
		Filename string
		Start    struct{ Line int }
	}
}

func (d diagnostic) format(label string) string {
	text := "\n" + label + ": " + d.Summary + "\n"
	if d.Address != "" {
		text += "  with " + d.Address + "\n"
	}
	if d.Range != nil {
		text += fmt.Sprintf("  on %s line %d\n", d.Range.Filename, d.Range.Start.Line)
	}
	if d.Detail != "" {
		text += "\n" + d.Detail + "\n"
	}
	return text
}

// attempt is one run of plan or apply.
type attempt struct {
	planning       bool
	started, ended time.Time
	err            error
	ledger         plan.Ledger
	errors         []diagnostic
	// acceptedPlan says that the CLI got further than refusing to start.
	acceptedPlan bool
	// provisioned has the resources whose latest step has run a provisioner.
	provisioned map[string]bool
	// openActions counts the Terraform actions that started and did not complete.
	openActions int
	summary     string
	outputs     map[string]output
}

// attempt runs plan or apply, and prints an apply's progress. Errors are kept until it is known what follows from them.
func (r *run) attempt(ctx context.Context, command string, args ...string) *attempt {
	a := &attempt{planning: command == "plan", started: time.Now(), provisioned: map[string]bool{},
		ledger: plan.Ledger{Done: map[plan.Step]int{}, Open: map[plan.Step]int{}, Invoked: map[string]int{}}}
	a.err = r.stream(ctx, func(line string) {
		var e event
		if json.Unmarshal([]byte(line), &e) != nil {
			r.status(line)
			return
		}
		a.record(e)
		switch e.Type {
		case "version", "planned_change", "planned_action_invocation", "resource_drift", "change_summary", "outputs":
		case "diagnostic":
			// The warnings of a later plan were seen with the first, or are about our own -target.
			if e.Diagnostic.Severity != "error" && !a.planning && (r.approved == nil || e.Diagnostic.Summary != "Applied changes may be incomplete") {
				r.print(e.Diagnostic.format("Warning"))
			}
		default:
			if !a.planning {
				r.print(e.Message)
			}
		}
	}, slices.Concat([]string{command, "-json", "-input=false"}, args)...)
	a.ended = time.Now()
	return a
}

func (a *attempt) record(e event) {
	step := plan.Step{Address: e.Hook.Resource.Addr, Action: strings.Trim(string(e.Hook.Action), `"`)}
	a.acceptedPlan = a.acceptedPlan || e.Type != "version" && e.Type != "diagnostic" && e.Type != "" || e.Diagnostic.Range != nil
	switch e.Type {
	case "apply_start":
		a.ledger.Open[step]++
	case "apply_complete":
		a.ledger.Done[step]++
		if a.ledger.Open[step]--; a.ledger.Open[step] <= 0 {
			delete(a.ledger.Open, step)
		}
		if a.ledger.Open[plan.Step{Address: step.Address, Action: plan.Delete}] == 0 {
			delete(a.provisioned, step.Address)
		}
	case "provision_start":
		a.provisioned[step.Address] = true
	case "action_start":
		a.openActions++
	case "action_complete":
		var action struct{ Addr string }
		if json.Unmarshal(e.Hook.Action, &action) == nil {
			a.openActions--
			a.ledger.Invoked[action.Addr]++
		}
	case "diagnostic":
		if e.Diagnostic.Severity == "error" {
			a.errors = append(a.errors, e.Diagnostic)
		}
	case "change_summary":
		a.summary = e.Message
	case "outputs":
		a.outputs = e.Outputs
	}
}

// printResult ends as Terraform does, but counts the changes of all attempts.
func (r *run) printResult(last *attempt) {
	if r.approved != nil {
		last.summary = fmt.Sprintf("Apply complete! Resources: %d added, %d changed, %d destroyed.",
			r.done[plan.Create], r.done[plan.Update], r.done[plan.Delete])
	}
	r.print("\n" + last.summary)
	if len(last.outputs) > 0 {
		r.print("\nOutputs:\n")
	}
	for _, name := range slices.Sorted(maps.Keys(last.outputs)) {
		text := "<sensitive>"
		if o := last.outputs[name]; !o.Sensitive {
			text = string(o.Value)
		}
		r.print(name + " = " + text)
	}
}
