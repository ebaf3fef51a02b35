package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/trace"
	"terraform-provider-readiness/wait"
)

// Message is a warning or an error as the user sees it: spelled for the front end, and redacted.
type Message struct{ Summary, Detail string }

// Response is how a run ended.
type Response struct {
	// Results is nil if there is nothing to save, as after most failures.
	Results  config.Results
	Warnings []Message
	// Failure is nil if the gate opened.
	Failure *Message
	// NotStarted says that the failure lies in the arguments or settings, and that nothing was asked.
	NotStarted bool
	// Account is for a front end that reports on a wait however it ended. It is empty if the configuration is not valid.
	Account Account
}

// Account is all that is known of a wait.
type Account struct {
	Results   config.Results
	Timelines []wait.Timeline
	// Failure is set even if on_failure made a warning of it.
	Failure *Message
}

// run is one call of Run.
type run struct {
	*Config
	op   Operation
	env  *Environment
	show func(wait.Status)
	// choice and userRules are the on_failure and the rules that apply.
	choice    onFailure
	userRules observe.RuleSet
	// Credential files are read between began and waitBegan.
	began, waitBegan time.Time

	// If the wait was skipped or could not start, the report holds only the time that min_wait took.
	skipped  bool
	startErr error
	report   wait.Report
	// leftOut is the summary's sentence on optional checks.
	leftOut string

	signIns    signIns
	completion Completion
	warnings   []message.Warning
}

// Run blocks until the operation's wait ends. progress may be nil.
func (c *Config) Run(ctx context.Context, op Operation, request Request, progress func(line string)) Response {
	if op == Delete && c.Lifecycle() == WaitsOnCreate {
		return Response{}
	}
	r := &run{Config: c, op: op, env: request.Env, show: request.Show, began: time.Now()}
	if c.isTrial() && c.Policy(op).MaxWait == 0 { // The sleep would not have waited either.
		r.skipped = true
		return Response{Results: r.results()}
	}
	if refusal := r.readSettings(); refusal != nil {
		return Response{NotStarted: true, Failure: refusal}
	}
	job := r.start(ctx, request)
	r.await(ctx, job, progress)
	r.finish(ctx, job)
	return r.response()
}

// readSettings decides whether the wait is skipped, and what a failure means. It returns an error that ends the run at once.
// A trial has none, since it takes its time and only warns.
func (r *run) readSettings() *Message {
	skipWarning, skipErr := r.skipWarning(r.op, r.env)
	r.skipped, r.warnings = skipWarning.Summary != "", []message.Warning{skipWarning}
	if !r.skipped {
		r.warnings = append(r.warnings, r.skipMistake(r.env))
	}
	var choiceErr error
	r.choice, choiceErr = r.onFailure(r.env)
	switch err := cmp.Or(skipErr, choiceErr); {
	case r.isTrial():
		r.startErr = cmp.Or(err, r.Problems.Err())
		return nil
	case err != nil:
		return new(r.cannotStart(r.op, r.env, err))
	}
	return r.invalid()
}

// start gets the job from the spec. It is empty if the wait is skipped or cannot start.
func (r *run) start(ctx context.Context, request Request) (job Job) {
	if r.skipped || r.startErr != nil {
		return Job{}
	}
	r.userRules = r.ruleSet()
	request.Operation, request.Rules, request.Stateless = r.op, r.userRules, r.form != AsResource
	request.Env = r.env.noting(&r.signIns)
	job, r.startErr = r.prepareInTime(ctx, request)
	r.warnings = append(job.Warnings, r.warnings...)
	if r.startErr != nil {
		return Job{}
	}
	return job
}

// await runs the job's checks, with the progress file and the trace open.
func (r *run) await(ctx context.Context, job Job, progress func(line string)) {
	r.waitBegan = time.Now()
	if job.NoWait {
		r.report = wait.Report{Outcome: wait.Opened, WasReady: true}
		return
	}
	logs := r.openLogs(r.op, r.env, r.choice, job, progress)
	r.wait(ctx, job.Checks, r.userRules, logs)
	r.warnings = append(r.warnings, logs.close(r.lastLine(), r.traceEnd())...)
}

// finish lets the job clean up, even after an interrupt.
func (r *run) finish(ctx context.Context, job Job) {
	if job.Finish == nil {
		return
	}
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), r.waitBegan.Add(r.report.Elapsed+observe.CleanupTimeout))
	defer cancel()
	r.completion = job.Finish(ctx, r.report.Outcome == wait.Opened)
}

// invalid refuses to wait from a value that does not parse: it reads as empty, and an empty target would look drained.
func (r *run) invalid() *Message {
	err := r.Problems.Err()
	switch {
	case err == nil, r.op == Delete && r.skipped:
		return nil
	case r.op != Delete:
		return new(r.cannotStart(r.op, r.env, err))
	}
	failure := r.cannotStart(r.op, r.env,
		message.Errorf("the resource's state cannot be used. %v Apply a corrected configuration first", err))
	failure.Detail = paragraphs(failure.Detail, r.skipOffer(r.env, r.blamedTarget()))
	return &failure
}

// prepareInTime keeps a file that blocks from outlasting the timeout or an interrupt.
func (c *Config) prepareInTime(ctx context.Context, request Request) (Job, error) {
	const ordinaryReads = 2 * time.Second // These are not cut short.
	policy := c.Policy(request.Operation)
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(policy.MaxWait, policy.Timeout))
	defer cancel()
	var job Job
	done := make(chan error, 1)
	go func() {
		var err error
		job, err = c.prepare(request)
		done <- err
	}()
	select {
	case err := <-done:
		return job, err
	case <-time.After(ordinaryReads):
	}
	select {
	case err := <-done:
		return job, err
	case <-ctx.Done():
		return Job{}, message.Errorf("${provider.ca_file} or a file of credentials was still being read when the wait had to end. " +
			"The likely cause is a pipe that nothing writes to")
	}
}

// lastLine ends the wait in the progress file.
func (r *run) lastLine() string {
	if r.failure() != nil {
		return r.failure().Summary
	}
	return fmt.Sprintf("[%s] %s", r.report.Elapsed.Round(100*time.Millisecond), map[bool]string{true: "skipped", false: "open"}[r.skipped])
}

func (r *run) response() (response Response) {
	response.Warnings = r.env.Warnings(append(r.warnings, r.completion.Warnings...)...)
	if audit := r.completion.Audit; audit != nil {
		response.Warnings = append(response.Warnings, Message{audit.Summary, r.env.Secrets.Mask(audit.Detail)})
	}
	failure := r.failure()
	response.Account = Account{Results: r.results(), Timelines: r.report.Timelines, Failure: failure}
	switch {
	case failure == nil:
	case r.choice == warn && r.report.Outcome != wait.Canceled:
		response.Warnings = append(response.Warnings, r.asWarning(*failure))
	default:
		response.Failure, response.NotStarted = new(r.asError(*failure)), r.startErr != nil
	}
	if response.Failure == nil || r.completion.Created {
		response.Results = response.Account.Results
	}
	return response
}

// results sets every result, since Terraform refuses a result that is left unknown.
func (r *run) results() config.Results {
	results, report := config.Results{}, r.report
	for _, output := range r.Definition.AllOutputs() {
		results[output.Name] = cty.NullVal(output.Type)
	}
	ID.Set(results, strings.ToLower(rand.Text()))
	ReadyAt.Set(results, time.Now().UTC().Format(time.RFC3339))
	WaitedSeconds.Set(results, trace.Seconds(report.Elapsed))
	Attempts.Set(results, report.Attempts)
	summary := strings.TrimSpace(summarize(report) + " " + r.leftOut)
	if r.skipped {
		summary = "Skipped. " + summary
	} else if report.Outcome != wait.Opened {
		summary = "Not ready. " + summary
	}
	Summary.Set(results, strings.TrimSpace(r.env.Secrets.Clean(summary)+" "+r.credentials()))
	if !r.Definition.NoTrial {
		Ready.Set(results, report.Outcome == wait.Opened)
		if report.WasReady {
			ReadyAfter.Set(results, trace.Seconds(report.ReadyAfter))
		}
	}
	maps.Copy(results, r.completion.Results)
	return results
}

// credentials names the method and the principal of each sign-in.
func (r *run) credentials() string {
	if r.startErr != nil {
		return ""
	}
	return r.env.Secrets.Clean(r.signIns.String())
}

// Show spells and redacts a text.
func (e *Environment) Show(text message.Text) string {
	return e.Secrets.Clean(message.Spell(text, e.Spelling))
}

// Warnings spells and redacts each warning. It drops empty ones and repeats.
func (e *Environment) Warnings(warnings ...message.Warning) (shown []Message) {
	for _, warning := range config.Distinct(warnings) {
		if warning.Summary != "" {
			shown = append(shown, Message{e.Secrets.Clean(warning.Summary), e.Show(warning.Detail)})
		}
	}
	return shown
}
