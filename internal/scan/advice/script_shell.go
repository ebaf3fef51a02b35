package advice

import (
	"regexp"
	"slices"
	"strings"
)

// This is as much of a shell's grammar as finding a script's name or a loop's condition takes.

// splitShell cuts the text at each separator that is outside quotes and $(...).
func splitShell(text, separators string) (parts []string) {
	var open []byte
	start := 0
	cut := func(end int) {
		if part := strings.TrimSpace(text[start:end]); part != "" {
			parts = append(parts, part)
		}
		start = end + 1
	}
	for i := 0; i < len(text); i++ {
		c, inside := text[i], byte(0)
		if len(open) > 0 {
			inside = open[len(open)-1]
		}
		switch {
		case inside != 0 && c == inside:
			open = open[:len(open)-1]
		case inside == '\'':
		case c == '\\':
			i++
		case c == '(' && (inside == ')' || i > 0 && text[i-1] == '$'):
			open = append(open, ')')
		case c == '"', c == '`', c == '\'' && inside != '"':
			open = append(open, c)
		case inside != 0:
		case c == '#' && (i == 0 || strings.IndexByte(" \t\n", text[i-1]) >= 0):
			cut(i)
			line, _, _ := strings.Cut(text[i:], "\n")
			i += len(line)
			start = min(i, len(text))
		case strings.IndexByte(separators, c) >= 0:
			cut(i)
		}
	}
	cut(len(text))
	return parts
}

var continuation = regexp.MustCompile(`[ \t]*\\\n\s*|(\||&&)[ \t]*\n\s*`)

func statementsIn(text string) []string {
	return splitShell(continuation.ReplaceAllString(text, "$1 "), ";\n")
}

func wordsIn(statement string) []string { return splitShell(statement, " \t\n") }

var quoted = regexp.MustCompile(`"[^"]*"|'[^']*'`)

func unquote(word string) string {
	return quoted.ReplaceAllStringFunc(word, func(part string) string { return part[1 : len(part)-1] })
}

var (
	redirection = regexp.MustCompile(`\s*(&|\d)?>\s*(&\d|/dev/null)`)
	assignment  = regexp.MustCompile(`^(?:export\s+|local\s+|readonly\s+)?([A-Za-z_]\w*)\+?=`)
	keyword     = regexp.MustCompile(`^((until|while|do|if|then|elif|else|!|\{|\(|timeout\s+\d\w*)\s+)*`)
	arithmetic  = regexp.MustCompile(`\$?\(\([^\n]*?\)\)`)
	// substitution matches only an innermost one.
	substitution = regexp.MustCompile("\\$\\(((?:[^()$]|\\$[^()]|\\([^()]*\\))*)\\)|`([^`]*)`")
)

// commandsIn lists the simple commands of a statement, with those that it substitutes, as words.
func commandsIn(statement string) (commands [][]string) {
	statement = arithmetic.ReplaceAllString(redirection.ReplaceAllString(statement, ""), "")
	var texts []string
	for range 3 {
		statement = substitution.ReplaceAllStringFunc(statement, func(found string) string {
			texts = append(texts, strings.TrimPrefix(found[1:len(found)-1], "("))
			return "_"
		})
	}
	for _, text := range append(texts, statement) {
		for _, command := range splitShell(text, "|&;\n") {
			words := wordsIn(keyword.ReplaceAllString(command+" ", ""))
			if at := slices.IndexFunc(words, func(word string) bool { return !assignment.MatchString(word) }); at >= 0 {
				commands = append(commands, words[at:])
			}
		}
	}
	return commands
}
