package main

import (
	"strings"

	"github.com/spf13/cobra"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/trace"
)

// console writes results to standard output, and all else to standard error.
type console struct {
	cmd   *cobra.Command
	env   *gate.Environment
	quiet bool
}

func (c console) line(text string) { printStatus(c.cmd, c.env.Secrets.Mask(text)) }

func (c console) progress(text string) {
	if !c.quiet {
		c.line(text)
	}
}

func (c console) message(kind string, message gate.Message) {
	c.line(strings.TrimSpace(kind + ": " + message.Summary + "\n\n" + message.Detail))
}

func (c console) warnings(messages []gate.Message) {
	for _, message := range messages {
		c.message("Warning", message)
		c.line("")
	}
}

func (c console) problems(problems config.Problems) {
	for _, problem := range problems {
		kind := "Error"
		if problem.Warning {
			kind = "Warning"
		}
		c.message(kind, gate.Message{Summary: problem.Summary, Detail: message.Spell(problem.Detail, c.env.Spelling)})
		c.line("")
	}
}

type errorJSON struct {
	Summary string `json:"summary"`
	Detail  string `json:"detail"`
}

type timelineJSON struct {
	Check    string     `json:"check"`
	Target   string     `json:"target"`
	Attempts int        `json:"attempts"`
	Spans    []spanJSON `json:"spans"`
	// DroppedSpans came after the first two.
	DroppedSpans int `json:"dropped_spans"`
}

type spanJSON struct {
	FromSeconds float64 `json:"from_seconds"`
	ToSeconds   float64 `json:"to_seconds"`
	Count       int     `json:"count"`
	Ready       bool    `json:"ready"`
	State       string  `json:"state"`
	Detail      string  `json:"detail"`
}

// account prints every result of the gate, with null for one that has no value, and then the error and the timelines.
func (c console) account(account gate.Account) error {
	timelines := []timelineJSON{}
	for _, t := range account.Timelines {
		spans := []spanJSON{}
		for _, s := range t.Spans {
			spans = append(spans, spanJSON{trace.Seconds(s.From), trace.Seconds(s.To), s.Count, s.Ready, s.State, s.Detail})
		}
		timelines = append(timelines, timelineJSON{t.Check, t.Target, t.Attempts, spans, t.Dropped})
	}
	object := map[string]any{"error": (*errorJSON)(account.Failure), "timelines": timelines}
	for name, value := range account.Results {
		object[name] = ctyjson.SimpleJSONValue{Value: value}
	}
	return redact.WriteJSON(c.cmd.OutOrStdout(), object)
}
