package provider

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agext/levenshtein"
)

func duration(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return 0, fmt.Errorf("%s has no unit. Write %q for seconds or %q for minutes", text, text+"s", text+"m")
	}
	parsed, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	switch {
	case err != nil:
		return 0, fmt.Errorf(`%q is not a duration. Write it like "90s" or "1h30m", in ms, s, m and h`, text)
	case parsed < 0:
		return 0, errors.New("it must not be negative")
	case parsed > 365*24*time.Hour:
		return 0, errors.New("it must not be longer than a year")
	}
	return parsed, nil
}

func positiveDuration(text string) (time.Duration, error) {
	parsed, err := duration(text)
	if err == nil && parsed == 0 {
		err = errors.New(`it must be more than zero, such as "30s"`)
	}
	return parsed, err
}

func regex(text string) (*regexp.Regexp, error) {
	if text == "" {
		return nil, errors.New("it is empty, and would match anything. Leave it out")
	}
	compiled, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf(`%w. Use RE2 syntax, and write \\ before a character that should match itself`, err)
	}
	return compiled, nil
}

// filled is for values that mean nothing when blank, which is usually an unset variable.
func filled(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", errors.New("it is empty. Give a value, or leave it out")
	}
	return text, nil
}

// oneOf accepts the choices in any letter case, and suggests the nearest to anything else.
func oneOf(choices ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		typed := strings.ToLower(strings.TrimSpace(text))
		distance := func(choice string) int { return levenshtein.Distance(typed, strings.ToLower(choice), nil) }
		nearest := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
		if distance(nearest) == 0 {
			return nearest, nil
		}
		return "", fmt.Errorf("%q is not known. Did you mean %q? The choices are: %s", text, nearest, strings.Join(choices, ", "))
	}
}

func statusCodes(a arg) []int {
	var codes []int
	for _, item := range a.filledList().items() {
		if code := item.number(); item.present() && (code < 100 || code > 599) {
			item.refuse("%d is not an HTTP status. Use a number from 100 to 599", code)
		}
		codes = append(codes, item.number())
	}
	return codes
}

// shaped accepts what looks like the example.
func shaped(pattern, example string) func(string) (string, error) {
	shape := regexp.MustCompile("^" + pattern + "$")
	return func(text string) (string, error) {
		if text = strings.ToLower(strings.TrimSpace(text)); !shape.MatchString(text) {
			return "", fmt.Errorf("%q does not look like %s", text, example)
		}
		return text, nil
	}
}
