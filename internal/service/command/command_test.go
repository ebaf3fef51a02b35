//go:build unix

package command_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/internal/service/command"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/wait"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func check(args ...string) command.Check {
	return command.Check{Program: command.Program{Args: args}, ReadyCodes: []int{0}, FailedCodes: []int{3}, Secrets: &redact.Redactor{}}
}

func shell(script string) command.Check { return check("sh", "-c", script) }

func want(t *testing.T, seen wait.Observation, verdict wait.Verdict, says ...string) {
	t.Helper()
	testenv.Equal(t, seen.Verdict, verdict)
	testenv.Contains(t, seen.StateAndDetail()+" "+message.Spell(seen.Hint, message.HCL), says...)
}

func TestVerdicts(t *testing.T) {
	matching := func(c *command.Check) { c.StdoutRegex = regexp.MustCompile(`^1$`) }
	byState := func(c *command.Check) {
		c.StatePath, c.ErrorPath = jsonpath.MustParse("state"), jsonpath.MustParse("why")
		c.States = observe.NewStates([]string{"up"}, []string{"broken"})
	}
	for _, row := range []struct {
		script  string
		expect  func(*command.Check)
		verdict wait.Verdict
		says    string
	}{
		{`cat`, nil, wait.Ready, ""},
		{`seq 9; echo refused >&2; exit 2`, nil, wait.Pending, "exit code 2: 6 7 8 9 refused"},
		{`exit 3`, nil, wait.Failed, "failed_exit_codes"},
		{`kill -9 $$`, nil, wait.Pending, "ended by signal: killed"},
		{`yes`, nil, wait.Doubtful, "more than 8 MiB"},
		{`yes >&2`, nil, wait.Doubtful, "more than 8 MiB"},
		{`head -c 8388609 /dev/zero`, nil, wait.Doubtful, "more than 8 MiB"},
		{`printf '\357\273\2771\r\n'`, matching, wait.Ready, ""},
		{`echo 10`, matching, wait.Pending, "does not match: expected ^1$ in 3 bytes of output"},
		{`echo 1 >&2`, matching, wait.Pending, "does not match"},
		{`echo 1; exit 1`, matching, wait.Pending, "exit code 1"},
		{`echo '{"state":"UP"}'; echo warning >&2`, byState, wait.Ready, ""},
		{`echo '{"state":"up"}'; exit 1`, byState, wait.Pending, "exit code 1"},
		{`echo '{"state":"starting","why":"no capacity"}'`, byState, wait.Pending, "no capacity"},
		{`echo '{"state":"broken"}'`, byState, wait.Failed, `state is "broken"`},
		{`echo '{"state":"up"'`, byState, wait.Doubtful, "not JSON"},
		{`true`, byState, wait.Doubtful, "not JSON"},
	} {
		t.Run(row.script, func(t *testing.T) {
			c := shell(row.script)
			if row.expect != nil {
				row.expect(&c)
			}
			want(t, c.Probe(t.Context()), row.verdict, row.says)
		})
	}
}

func TestWhatTheProgramIsGiven(t *testing.T) {
	t.Setenv("INHERITED", "a")
	t.Setenv("TF_PLUGIN_MAGIC_COOKIE", "cookie")
	t.Setenv("PLUGIN_CLIENT_CERT", "certificate")
	script := testenv.File(t, "probe", "#!/bin/sh\nprintf '%s|' \"$@\" $INHERITED$ADDED$TF_PLUGIN_MAGIC_COOKIE$PLUGIN_CLIENT_CERT; exit 1")
	for _, program := range []command.Program{
		{Args: []string{script}, Env: map[string]string{}},
		{Args: []string{"./probe"}, Dir: filepath.Dir(script), Env: map[string]string{}},
		{Args: []string{"probe"}, Env: map[string]string{"PATH": filepath.Dir(script)}},
	} {
		c := check()
		c.Program, program.Env["ADDED"] = program, "b"
		c.Args = append(c.Args, "two words", "$HOME; *", "")
		want(t, c.Probe(t.Context()), wait.Pending, "two words|$HOME; *||ab|")
	}
}

func TestAProgramThatCannotRunFailsAtOnce(t *testing.T) {
	notExecutable := testenv.File(t, "plain", "#!/bin/sh")
	testenv.NoError(t, os.Chmod(notExecutable, 0o600))
	elsewhere := check("true")
	elsewhere.Dir = notExecutable
	for says, c := range map[string]command.Check{
		"PATH, which is " + os.Getenv("PATH")[:4]: check("absent-program"), "There is no /absent/program": check("/absent/program"),
		"its own element": check("psql -c x"), "chmod +x": check(notExecutable), "Check working_dir": elsewhere,
		"CRLF": check(testenv.File(t, "crlf", "#!/bin/sh\r\ntrue\r\n")), "starts with #!": check(testenv.File(t, "bare", "true")),
	} {
		seen := c.Probe(t.Context())
		want(t, seen, wait.Failed, says)
		testenv.Equal(t, seen.Evidence.Preliminary, true)
	}
}

func TestNoChildIsLeftOrHoldsTheAttempt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	const child = `sh -c 'trap "" TERM; echo $$ >pid; exec sleep 600'`
	for _, launch := range []string{child, "setsid " + child, "timeout 600 " + child, "env -i " + child} {
		for then, verdict := range map[string]wait.Verdict{
			"true": wait.Ready, `trap "" TERM; touch stop; sleep 600`: wait.Pending, `trap "exit 0" TERM; touch stop; wait`: wait.Pending,
		} {
			t.Run(launch[:3]+" "+then, func(t *testing.T) {
				t.Parallel()
				c := shell(launch + " & until [ -s pid ]; do sleep 0.01; done; " + then)
				c.Dir = t.TempDir()
				ctx, cancel := context.WithCancel(t.Context())
				ended := make(chan wait.Observation)
				go func() { ended <- c.Probe(ctx) }()
				if verdict != wait.Ready {
					testenv.Eventually(t, "the program", func() bool { _, err := os.Stat(c.Dir + "/stop"); return err == nil })
					cancel()
				}
				want(t, <-ended, verdict)
				cancel()
				id, err := os.ReadFile(c.Dir + "/pid")
				testenv.NoError(t, err)
				testenv.Eventually(t, "the child's end", func() bool {
					status, err := os.ReadFile("/proc/" + strings.TrimSpace(string(id)) + "/stat")
					return err != nil || strings.Contains(string(status), ") Z ")
				})
			})
		}
	}
}

func TestACutNeverShowsAPartOfASecret(t *testing.T) {
	const secret = "first-half\nsecond-half"
	for padding := 420; padding < 460; padding += 3 {
		c := check("sh", "-c", `printf '%s https://h/?sig=unregistered %s' "$0" "$1"; exit 1`, secret, strings.Repeat("x", padding))
		c.Secrets.Add(secret)
		testenv.Lacks(t, c.Secrets.Clean(c.Probe(t.Context()).Detail), "half", "stered")
	}
}

func TestTheOutputOfASuccessIsNotQuoted(t *testing.T) {
	matching, byState := shell("echo private; echo warning >&2"), shell("echo private; echo warning >&2")
	matching.StdoutRegex, byState.StatePath = regexp.MustCompile("up"), jsonpath.MustParse("state")
	for _, c := range []command.Check{matching, byState} {
		said := c.Probe(t.Context()).StateAndDetail()
		testenv.Contains(t, said, "8 bytes of output; warning")
		testenv.Lacks(t, said, "private")
	}
}
