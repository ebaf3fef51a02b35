package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-colorable"
	"golang.org/x/term"
	"golang.org/x/text/width"

	"terraform-provider-readiness/wait"
)

const barWidth = 10

// liveLines shows a line for each check on a terminal, and redraws them in place.
type liveLines struct {
	terminal *os.File
	clean    func(string) string
	drawn    int
}

// live is nil unless a person is watching. Some CI runners give a job a terminal, and keep all that it was sent as the log.
func (c console) live() *liveLines {
	file, isTerminal := asTerminal(c.cmd.ErrOrStderr())
	if !isTerminal || c.quiet || os.Getenv("CI") != "" {
		return nil
	}
	if columns, _, err := term.GetSize(int(file.Fd())); err != nil || columns == 0 {
		return nil
	}
	return &liveLines{terminal: file, clean: c.env.Secrets.Clean}
}

func (l *liveLines) show(status wait.Status) {
	if columns, rows, err := term.GetSize(int(l.terminal.Fd())); err == nil {
		// A line that wraps or scrolls away cannot be erased, and the cursor needs a row too.
		l.draw(layOut(status, columns-1, rows-1, l.clean))
	}
}

// draw replaces the last lines in one write, so that they do not flicker.
func (l *liveLines) draw(lines []string) {
	text := ""
	if l.drawn > 0 {
		text = fmt.Sprintf("\r\x1b[%dA", l.drawn)
	}
	for _, line := range lines {
		if os.Getenv("NO_COLOR") == "" {
			line = liveColors.paint(line)
		}
		text += "\x1b[K" + line + "\n"
	}
	text += "\x1b[J" // Erasing from the top of the screen would make tmux save each frame in its history.
	l.drawn = len(lines)
	_, _ = io.WriteString(colorable.NewColorable(l.terminal), text) // There is nowhere else to say that it failed.
}

// layOut fits the status into so many columns and rows. If not all checks fit, those that are not passing come first.
func layOut(status wait.Status, columns, rows int, clean func(string) string) (lines []string) {
	waiting := slices.DeleteFunc(slices.Clone(status.Checks), func(c wait.CheckStatus) bool { return c.Passing })
	passing := slices.DeleteFunc(slices.Clone(status.Checks), func(c wait.CheckStatus) bool { return !c.Passing })
	shown := status.Checks
	if len(shown) >= rows {
		shown = slices.Concat(waiting, passing)[:min(max(rows-2, 0), len(shown))]
	}
	var names []string
	nameWidth := 0
	for _, check := range shown {
		name := shorten(clean(check.Name), columns/2)
		names, nameWidth = append(names, name), max(nameWidth, cells(name))
	}
	for i, check := range shown {
		lines = append(lines, "  "+names[i]+strings.Repeat(" ", nameWidth-cells(names[i])+2)+clean(liveState(check)))
	}
	if len(shown) < len(status.Checks) && rows > 1 {
		lines = append(lines, fmt.Sprintf("  and %d more", len(status.Checks)-len(shown)))
	}
	lines = append(lines, liveTotal(status, len(passing)))
	for i, line := range lines {
		if cells(line) > columns {
			lines[i] = string(leading([]rune(line), columns-1)) + "…"
		}
	}
	return lines
}

func liveState(check wait.CheckStatus) string {
	switch {
	case !check.Passing:
		return check.State
	case check.Needed == 0:
		return "ready"
	}
	done := barWidth * check.Passed / check.Needed
	return fmt.Sprintf("ready [%s%s] %d of %d passes", strings.Repeat("#", done), strings.Repeat("-", barWidth-done), check.Passed, check.Needed)
}

func liveTotal(status wait.Status, passing int) string {
	line := fmt.Sprintf("[%s] %d of %d ready; ", status.Elapsed.Truncate(time.Second), passing, len(status.Checks))
	if passing == len(status.Checks) && status.MinWaitLeft > 0 {
		return line + status.MinWaitLeft.Round(time.Second).String() + " left of the minimum wait"
	}
	if status.Window > 0 {
		line += "all must pass for " + wait.Round(status.Window).String() + "; "
	}
	return line + status.Left.Round(time.Second).String() + " left"
}

// shorten cuts out the middle, since targets differ in their hosts or at the ends of their paths.
func shorten(text string, limit int) string {
	if cells(text) <= limit {
		return text
	}
	start, reversed := leading([]rune(text), limit*3/5), []rune(text)
	slices.Reverse(reversed)
	end := leading(reversed, limit-limit*3/5-1)
	slices.Reverse(end)
	return string(start) + "…" + string(end)
}

// leading is the first characters that fit into so many cells.
func leading(text []rune, limit int) []rune {
	for i, c := range text {
		if limit -= cells(string(c)); limit < 0 {
			return text[:i]
		}
	}
	return text
}

// cells is the most room that a terminal gives the text.
func cells(text string) (count int) {
	for _, c := range text {
		count++
		if kind := width.LookupRune(c).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			count++
		}
	}
	return count
}
