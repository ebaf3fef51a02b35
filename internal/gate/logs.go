package gate

import (
	"cmp"
	"os"
	"time"

	"terraform-provider-readiness/internal/linefile"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/trace"
	"terraform-provider-readiness/internal/usertext"
	"terraform-provider-readiness/wait"
)

// logs is where one wait tells of itself while it runs: the caller, the progress file and the trace.
type logs struct {
	caller       func(line string)
	progressFile *linefile.File
	label        string
	trace        *trace.Writer
}

func (c *Config) openLogs(op Operation, env *Environment, choice onFailure, job Job, progress func(string)) *logs {
	path := func(setting text, variable string) string {
		return cmp.Or(setting.Get(), usertext.Trim(os.Getenv(variable)))
	}
	policy, targets := c.Policy(op), c.targets()
	var checks []string
	if c.Problems.Err() == nil {
		checks = c.Spec.CheckNames()
	}
	direct := map[string]bool{}
	for _, check := range job.Checks {
		direct[check.Name] = !check.Indirect
	}
	return &logs{
		caller:       progress,
		progressFile: linefile.Open(path(env.settings.progressFile, "READINESS_PROGRESS_FILE")),
		label:        env.Secrets.Clean(c.label()),
		trace: trace.Begin(path(env.settings.traceFile, "READINESS_TRACE_FILE"), env.Secrets, trace.Start{
			Program: env.program, Gate: c.Definition.Type(), Name: c.name.Get(), Targets: targets, Checks: checks,
			Operation: op.String(), OnFailure: choice, Process: env.process, Direct: direct,
			TimeoutSeconds: trace.Seconds(policy.Timeout), StableForSeconds: trace.Seconds(policy.StableFor),
			MinWaitSeconds: trace.Seconds(policy.MinWait), TrialForSeconds: trace.Seconds(policy.MaxWait),
		}),
	}
}

// progress takes a line that is redacted already.
func (l *logs) progress(line string) {
	l.toFile(line)
	if l.caller != nil {
		l.caller(line)
	}
}

func (l *logs) toFile(line string) {
	l.progressFile.Write(time.Now().UTC().Format(time.RFC3339) + " " + l.label + " " + line)
}

// close returns a warning for each file that could not be written.
func (l *logs) close(lastLine string, end trace.End) []message.Warning {
	l.toFile(lastLine)
	return []message.Warning{unwritable("progress", l.progressFile.Close()), unwritable("trace", l.trace.Close(end))}
}

func unwritable(kind string, err error) message.Warning {
	if err == nil {
		return message.Warning{}
	}
	return message.Warning{Summary: "The " + kind + " file cannot be written",
		Detail: message.Format("The wait was not affected: %v.", err)}
}

var traceOutcomes = map[wait.Outcome]trace.Outcome{
	wait.Opened: trace.Opened, wait.TimedOut: trace.TimedOut, wait.CheckFailed: trace.Failed, wait.Canceled: trace.Canceled,
}

func (r *run) traceEnd() trace.End {
	end := trace.End{Outcome: traceOutcomes[r.report.Outcome], WaitedSeconds: trace.Seconds(r.report.Elapsed),
		MissesAfterReady: r.report.MissesAfterReady}
	if r.report.WasReady {
		end.ReadyAfterSeconds = new(trace.Seconds(r.report.ReadyAfter))
	}
	if r.report.AllPassing {
		end.PassingSinceSeconds = new(trace.Seconds(r.report.Elapsed - r.report.PassingFor))
	}
	switch blamed, found := r.report.Culprit(); {
	case r.report.Outcome == wait.Canceled:
	case r.skipped:
		end.Outcome = trace.Skipped
	case r.startErr != nil:
		end.Outcome = trace.NotStarted // Its error may quote a file, a program or a server.
	case found:
		end.Cause = blamed.Check + ": " + blamed.LastMiss.State
	}
	return end
}
