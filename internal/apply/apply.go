// Package apply runs Terraform or OpenTofu to finish an approved plan through a lag, and never does more than was approved.
package apply

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/apply/plan"
	"terraform-provider-readiness/internal/redact"
)

// Request says what to apply, and how.
type Request struct {
	// CLI is the program to run.
	CLI string
	// PlanFile is the approved plan. Without one, a plan is made, and approved by a yes on In or by AutoApprove.
	PlanFile    string
	AutoApprove bool
	// Options are those of the CLI's plan command.
	Options []string
	// Timeout limits the retries, from the first failure on. It never interrupts the CLI.
	Timeout        time.Duration
	RetryOn        []*regexp.Regexp
	ReplaceTainted bool
	// TraceFile gets the lags, under the name of Program.
	TraceFile, Program string
	In                 io.Reader
	Out, Err           io.Writer
	Color              bool
}

// ErrStopped means that the plan was not applied in full. The reason has been printed.
var ErrStopped = errors.New("the apply stopped")

var errInterrupted = errors.New("interrupted")

type run struct {
	Request
	options options
	// folder is private, since plans and variables hold secrets.
	folder string
	// archive is the approved plan's file. If it is nil, archiveErr says why, and the plan can be applied only once.
	archive    *plan.Archive
	archiveErr error
	// approved is read only after a failure.
	approved *plan.Plan
	// rest and state are what the latest apply left.
	rest  plan.Rest
	state plan.State
	// done counts the completed steps of all attempts, by action.
	done map[string]int
	lags []*lag
}

// Run applies the plan. When the context ends, the CLI is interrupted and waited for. Any error but ErrStopped is bad input.
func Run(ctx context.Context, request Request) error {
	options, err := parseOptions(request.Options)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath(request.CLI); err != nil {
		return fmt.Errorf("%w. Name terraform or tofu with --cli", err)
	}
	folder, err := os.MkdirTemp("", "readiness-apply")
	if err != nil {
		return err
	}
	r := &run{Request: request, options: options, folder: folder, done: map[string]int{}}
	defer r.cleanUp()
	if r.PlanFile == "" {
		if err := r.planAndAsk(ctx); err != nil {
			r.status("Error: nothing was applied: " + err.Error() + ".")
			return ErrStopped
		}
		r.PlanFile = r.planPath()
	}
	// With a copy, the plan that is compared is the one that was applied.
	content, err := os.ReadFile(r.PlanFile)
	if err == nil {
		err = os.WriteFile(r.planPath(), content, 0o600)
	}
	if err != nil {
		return fmt.Errorf("the plan cannot be read: %w", err)
	}
	r.archive, r.archiveErr = plan.Open(content)
	// An encrypted plan, or that of a remote run, is JSON.
	if !bytes.HasPrefix(content, []byte("PK")) && !json.Valid(content) {
		return fmt.Errorf("%s is not a saved plan. Make one with %s plan -out", r.PlanFile, filepath.Base(r.CLI))
	}
	defer r.reportLags()
	if err := r.finish(ctx); err != nil {
		if ctx.Err() != nil {
			err = errInterrupted
		}
		r.printStop(err)
		return ErrStopped
	}
	return nil
}

// planPath holds the latest plan.
func (r *run) planPath() string { return filepath.Join(r.folder, "plan") }

func (r *run) cleanUp() {
	if err := os.RemoveAll(r.folder); err != nil {
		r.status("Warning: a folder that may hold secrets is left: " + err.Error())
	}
}

func (r *run) planAndAsk(ctx context.Context) error {
	args := slices.Concat([]string{"plan", "-input=false", "-detailed-exitcode", "-out=" + r.planPath()}, r.options[firstPlan])
	if !r.Color {
		args = append(args, "-no-color")
	}
	err := r.stream(ctx, func(line string) {
		// The advice on how to apply the file is not for our user.
		if !strings.Contains(line, filepath.Base(r.folder)) && !strings.HasPrefix(line, "Saved the plan to") &&
			!strings.HasPrefix(line, "To perform exactly these actions") {
			r.print(line)
		}
	}, args...)
	const hasChanges = 2
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case err != nil && (!errors.As(err, &exit) || exit.ExitCode() != hasChanges):
		return fmt.Errorf("no plan could be made and saved (%w)", err)
	case err == nil || r.AutoApprove:
		return nil
	}
	r.print("Do you want to perform these actions? Only 'yes' will be accepted.")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(r.In).ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case <-ctx.Done():
		return errInterrupted
	case word := <-answer:
		if word != "yes" {
			return errors.New("the answer was not yes. Where nobody can answer, name a saved plan or use --auto-approve")
		}
		return nil
	}
}

// Neither stream may stop an apply, so errors in writing are dropped.
func (r *run) print(text string)  { _, _ = fmt.Fprintln(r.Out, redact.Inert(text)) }
func (r *run) status(text string) { _, _ = fmt.Fprintln(r.Err, redact.Inert(text)) }

func (r *run) printErrors(diagnostics []diagnostic) {
	for _, d := range diagnostics {
		r.status(strings.ReplaceAll(d.format("Error"), r.planPath(), r.PlanFile)) // The user knows nothing of our copy.
	}
}

func (r *run) printStop(reason error) {
	r.status("Error: the apply stopped:\n  " + strings.ReplaceAll(reason.Error(), "\n", "\n  "))
	if r.rest.Plan == nil {
		return
	}
	left := r.rest.Left()
	if len(left) > 0 {
		r.status("\nLeft of the approved plan:")
	}
	for _, l := range left {
		r.status("  " + l.Address + ": " + plan.Describe(l.Todo))
	}
}
