package apply

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// stream runs the CLI, and hands over each line as it comes. It reads to the end whatever happens, since a closed pipe kills Terraform.
func (r *run) stream(ctx context.Context, line func(string), args ...string) error {
	cmd := exec.CommandContext(ctx, r.CLI, args...) //nolint:gosec // The user names the program.
	shield(cmd)
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return err
	}
	for reader := bufio.NewReader(output); err == nil; {
		var text string
		if text, err = reader.ReadString('\n'); text != "" {
			line(strings.TrimRight(text, "\r\n"))
		}
	}
	if err = cmd.Wait(); cmd.ProcessState != nil && cmd.ProcessState.Success() {
		return nil // The interrupt came too late to stop anything.
	}
	return err
}

// read runs a command whose output holds secrets.
func (r *run) read(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, r.CLI, args...) //nolint:gosec // The user names the program.
	shield(cmd)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s failed: %w\n%s", r.CLI, args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return output, nil
}

// use says which commands get one of the user's options.
type use int

const (
	firstPlan use = 1 << iota
	laterPlans
	applies
	// ephemeralApplies are those of a plan with ephemeral variables. Before those existed, an apply refused variables.
	ephemeralApplies
	takesValue
)

// knownOptions is a closed list, since an unknown option could change what a later plan means.
var knownOptions = map[string]use{
	"var":              firstPlan | laterPlans | ephemeralApplies | takesValue,
	"var-file":         firstPlan | laterPlans | ephemeralApplies | takesValue,
	"parallelism":      firstPlan | laterPlans | applies | takesValue,
	"lock-timeout":     firstPlan | laterPlans | applies | takesValue,
	"lock":             firstPlan | laterPlans | applies,
	"target":           firstPlan | takesValue,
	"target-file":      firstPlan | takesValue,
	"exclude":          firstPlan | takesValue,
	"exclude-file":     firstPlan | takesValue,
	"replace":          firstPlan | takesValue,
	"destroy":          firstPlan, // A later plan learns it from the approved one.
	"refresh":          firstPlan,
	"refresh-only":     firstPlan,
	"compact-warnings": firstPlan,
	"concise":          firstPlan,
	"no-color":         firstPlan,
	"input":            0, // The CLI has no terminal to ask on.
}

// options holds the user's options, by the commands that get them.
type options map[use][]string

func parseOptions(words []string) (options, error) {
	parsed := options{}
	for len(words) > 0 {
		name, _, hasValue := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
		uses, known := knownOptions[name]
		length := 1
		if uses&takesValue != 0 && !hasValue {
			length = 2
		}
		switch {
		case !strings.HasPrefix(words[0], "-"):
			return nil, errors.New("after --, each word must be an option of plan or its value. Name the plan file before --")
		case name == "auto-approve":
			return nil, errors.New("write --auto-approve before --")
		case !known:
			return nil, fmt.Errorf("-%s cannot be passed on. Make the plan yourself, and name its file", name)
		case length > len(words):
			return nil, fmt.Errorf("-%s needs a value", name)
		}
		for _, u := range []use{firstPlan, laterPlans, applies, ephemeralApplies} {
			if uses&u != 0 {
				parsed[u] = slices.Concat(parsed[u], words[:length])
			}
		}
		words = words[length:]
	}
	return parsed, nil
}
