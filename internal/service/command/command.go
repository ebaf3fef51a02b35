// Package command runs a program as a probe.
package command

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/wait"
)

// Check is a program, and the run of it that counts as ready.
type Check struct {
	Program
	ReadyCodes, FailedCodes []int
	StdoutRegex             *regexp.Regexp
	StatePath, ErrorPath    *jsonpath.Path
	States                  wait.States
	// Secrets masks the output before it is cut, since a cut could split a secret.
	Secrets *redact.Redactor
}

// Probe runs the program once.
func (c Check) Probe(ctx context.Context) wait.Observation {
	ran, problem := c.run(ctx)
	if problem != nil {
		problem.Evidence.Preliminary = true
		return *problem
	}
	return c.judgeInTurn(ctx, ran)
}

func (c Check) judge(ran result) wait.Observation {
	seen := wait.Observation{State: fmt.Sprint("exit code ", ran.code), Detail: c.lastLines(ran.stdout, ran.stderr),
		Evidence: wait.Evidence{Text: strings.TrimSpace(string(ran.stderr) + "\n" + string(ran.stdout))}}
	if ran.cut != notCut || ran.code < 0 {
		return unfinished(seen, ran)
	}
	seen.Evidence.Code = strconv.Itoa(ran.code)
	switch {
	case slices.Contains(c.FailedCodes, ran.code):
		seen.Verdict, seen.Hint = wait.Failed, "That code is in ${failed_exit_codes}."
	case !slices.Contains(c.ReadyCodes, ran.code):
		seen.Hint = "If the output shows a mistake that time cannot clear, fix that. " +
			"${failed_exit_codes} or ${rules} can end such a wait early."
	default:
		// The output of a program that succeeded is not quoted: it may hold anything.
		seen.Detail = strings.TrimSuffix(fmt.Sprintf("%d bytes of output; %s", len(ran.stdout), c.lastLines(ran.stderr)), "; ")
		return c.judgeOutput(seen, ran.stdout)
	}
	return seen
}

// unfinished is a run with no exit code of its own. No rule can make it ready on half of its output.
func unfinished(seen wait.Observation, ran result) wait.Observation {
	seen.Evidence.Preliminary = true
	switch ran.cut {
	case outOfTime:
		seen.State, seen.TimedOut = "did not end in time", true
		seen.Hint = "The program was stopped. Give it a shorter time limit of its own, or raise ${polling.attempt_timeout}."
	case tooMuchOutput:
		seen.State, seen.Permanent = "more than 8 MiB of output", true
		seen.Doubt(observe.DefaultGrace, "The program was stopped. Have it print less.")
	case notCut:
		seen.State = "ended by " + ran.signal
	}
	return seen
}

// judgeOutput can only narrow a pass.
func (c Check) judgeOutput(seen wait.Observation, stdout []byte) wait.Observation {
	state := wait.Observation{Verdict: wait.Ready}
	if c.StatePath != nil {
		if err := jsonpath.Check(stdout); err != nil {
			seen.State += ", but the output is not JSON"
			seen.Doubt(observe.DefaultGrace, "${state_path} reads JSON. Ask the program for that, as with --output json.")
			return seen
		}
		document := jsonpath.NewDocument(stdout)
		state, _ = c.StatePath.Judge(document, c.States)
		state = document.Explain(state, c.ErrorPath)
	}
	if state.Verdict == wait.Ready && c.StdoutRegex != nil && !c.StdoutRegex.Match(bytes.TrimRight(stdout, "\n")) {
		seen.State, seen.Detail = seen.State+", but the output does not match", fmt.Sprintf("expected %s in %s", c.StdoutRegex, seen.Detail)
		return seen
	}
	state.Evidence = seen.Evidence
	return state
}

const (
	shownLines = 4
	// Two streams of this many bytes fit in what the redactor shows.
	shownBytes = 450
	// A secret that begins this far before the shown part is still masked whole.
	maskedBytes = 16 << 10
)

// lastLines gives the end of each stream.
func (c Check) lastLines(streams ...[]byte) string {
	var shown []string
	for _, stream := range streams {
		stream = bytes.TrimSpace(stream)
		lines := strings.Split(c.Secrets.Mask(string(stream[max(len(stream)-maskedBytes, 0):])), "\n")
		text := strings.Join(lines[max(len(lines)-shownLines, 0):], "\n")
		if len(text) > shownBytes { // A word that is cut may have lost what marks it as a secret, such as its URL.
			text = "... " + strings.Join(strings.Fields("_" + text[len(text)-shownBytes:])[1:], " ")
		}
		if text != "" {
			shown = append(shown, text)
		}
	}
	return strings.Join(shown, "\n")
}
