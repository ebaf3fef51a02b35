package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-readiness/internal/usertext"

	"github.com/agext/levenshtein"
)

// unknownChoice is the error of OneOf.
type unknownChoice struct {
	text    string
	choices []string
}

func (e unknownChoice) Error() string {
	suggestion := ""
	if nearest, found := Nearest(e.text, e.choices); found {
		suggestion = fmt.Sprintf(" Did you mean %q?", nearest)
	}
	return fmt.Sprintf("%q is not known.%s The choices are: %s", e.text, suggestion, strings.Join(e.choices, ", "))
}

// OneOf accepts the choices in any letter case. For anything else it lists them, and suggests one that is near.
func OneOf[T ~string](choices ...T) Parser[T] {
	return func(text string) (T, error) {
		typed := strings.ToLower(usertext.Trim(text))
		names := make([]string, len(choices))
		for i, choice := range choices {
			if names[i] = string(choice); strings.ToLower(names[i]) == typed {
				return choice, nil
			}
		}
		return "", unknownChoice{text, names}
	}
}

// KeyOf is OneOf for the keys of a table, and returns the key's value.
func KeyOf[T any](table map[string]T) Parser[T] {
	return func(text string) (T, error) {
		key, err := OneOf(slices.Sorted(maps.Keys(table))...)(text)
		return table[key], err
	}
}

// choicesOf reads the choices from the parser's error, so the list always matches what the parser accepts.
func choicesOf[T any](parse Parser[T]) []string {
	_, err := parse("")
	unknown, _ := errors.AsType[unknownChoice](err)
	return unknown.choices
}

// Nearest is the name that was most likely meant, if any is near: a few letters off, cut short, or with words more or less.
func Nearest(typed string, names []string) (nearest string, found bool) {
	plain := func(text string) string { return strings.ReplaceAll(strings.ToLower(usertext.Trim(text)), "-", "_") }
	typed = plain(typed)
	// No name is this long, and the distance costs the square of the length.
	if typed == "" || len(typed) > 100 {
		return "", false
	}
	least := 0
	for _, name := range names {
		known := plain(name)
		edits := distance(typed, known)
		isNear := edits <= (utf8.RuneCountInString(typed)+1)/3 || (len(typed) >= 3 && strings.HasPrefix(known, typed)) ||
			hasWords(known, typed) || hasWords(typed, known)
		if isNear && (!found || edits < least) {
			nearest, found, least = name, true, edits
		}
	}
	return nearest, found
}

func hasWords(text, words string) bool { return strings.Contains("_"+text+"_", "_"+words+"_") }

// distance counts one swap of neighboring letters as one edit, where Levenshtein counts two.
func distance(typed, name string) int {
	least := levenshtein.Distance(typed, name, nil)
	for i := range len(typed) - 1 {
		swapped := []byte(typed)
		swapped[i], swapped[i+1] = swapped[i+1], swapped[i]
		least = min(least, 1+levenshtein.Distance(string(swapped), name, nil))
	}
	return least
}
