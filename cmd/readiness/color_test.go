package main

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"terraform-provider-readiness/internal/testenv"
)

func TestColorMarksRealOutputAndChangesNoWord(t *testing.T) {
	_, passed := waitFor(t, 0, "command", "--stable-for=0s", "--", "true")
	_, failed := waitFor(t, 1, "command", "--timeout=100ms", "--", "false")
	patch, advice := runLine(t, 0, "scan", "--diff", sleepyModule(t))
	summary, _ := runLine(t, 0, "report", releasedTrace)
	for _, c := range []struct {
		colors palette
		text   string
		marked []string
	}{
		{statusColors, passed, []string{"[32mready\x1b", "[32mReady after"}},
		{statusColors, failed, []string{"[33mWarning:", "[31mError:"}},
		{scanColors, advice, []string{"main.tf:2\x1b", "[32mreplace", "[1mFound"}},
		{patchColors, patch, []string{"[1m--- ", "[1m+++ ", "[36m@@", "[31m-resource", "[32m+resource"}},
		{reportColors, summary, []string{"[1mGate ", "[33mKeep the sleep", "[31m!"}},
	} {
		painted := c.colors.paint(c.text)
		testenv.Contains(t, painted, c.marked...)
		testenv.Equal(t, regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(painted, ""), c.text)
		testenv.Equal(t, strings.Contains(c.text, "\x1b"), false)
	}
}

func TestOnlyATerminalThatWantsColorGetsIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs Linux's pseudo-terminals")
	}
	open := func(path string) *os.File {
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		testenv.NoError(t, err)
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	terminal := open("/dev/ptmx")
	for _, c := range []struct {
		out           io.Writer
		term, noColor string
		want          bool
	}{
		{terminal, "xterm", "", true}, {terminal, "xterm", "1", false}, {terminal, "dumb", "", false},
		{open(testenv.File(t, "log", "")), "xterm", "", false}, {&bytes.Buffer{}, "xterm", "", false},
	} {
		t.Setenv("TERM", c.term)
		t.Setenv("NO_COLOR", c.noColor)
		_, paints := statusColors.on(c.out).(painter)
		testenv.Equal(t, paints, c.want)
	}
}
