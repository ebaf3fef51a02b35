package main

import (
	"io"
	"os"
	"regexp"

	"github.com/mattn/go-colorable"
	"golang.org/x/term"
)

// These are ANSI's codes.
const bold, red, green, yellow, cyan = "1", "31", "32", "33", "36"

type highlight struct {
	pattern *regexp.Regexp
	code    string
}

// color marks the words where they follow the lead. Both are regular expressions.
func color(code, lead, words string) highlight {
	return highlight{regexp.MustCompile("(?m)(" + lead + ")(" + words + ")"), code}
}

// palette colors finished text, so that a terminal and a log get the same words, redacted and folded alike.
type palette []highlight

var (
	statusColors = palette{color(red, "^", "Error:"), color(yellow, "^", "Warning:"),
		color(green, "^", `Ready after \S+`), color(green, `^\[\S+\] \S+ `, `ready\b`)}
	liveColors = palette{color(green, `^  \S.*?  +`, `ready(?: \[[#-]+\].*)?$`)}
	scanColors = palette{color(bold, "^", `\S.*:\d+$|Found .*`), color(red, "^", "Problems$"),
		color(green, "^  Advice: +", "replace|delete"), color(yellow, "^  ", "By hand:")}
	patchColors = palette{color(bold, "^", `(?:diff|---|\+\+\+) .*`), color(cyan, "^", "@@.*"),
		color(red, "^", "-.*"), color(green, "^", `\+.*`)}
	reportColors = palette{color(bold, "^", "Gate .*"), color(red, "^  ", "Failure"), color(red, "[|.=-]", "!+"),
		color(green, "^  ", "The trial can end"), color(yellow, "^  ", "Keep the (?:trial|sleep)")}
)

func (p palette) paint(text string) string {
	for _, h := range p {
		text = h.pattern.ReplaceAllString(text, "${1}\x1b["+h.code+"m${2}\x1b[0m")
	}
	return text
}

// on returns out itself unless it is a terminal that wants color. Each write must hold whole lines.
func (p palette) on(out io.Writer) io.Writer {
	file, isTerminal := asTerminal(out)
	if !isTerminal || os.Getenv("NO_COLOR") != "" {
		return out
	}
	return painter{colorable.NewColorable(file), p} // An older Windows console needs the codes translated.
}

// asTerminal says whether out is a terminal that understands ANSI's codes.
func asTerminal(out io.Writer) (*os.File, bool) {
	file, isFile := out.(*os.File)
	return file, isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

type painter struct {
	out    io.Writer
	colors palette
}

func (p painter) Write(text []byte) (int, error) {
	if _, err := io.WriteString(p.out, p.colors.paint(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}
