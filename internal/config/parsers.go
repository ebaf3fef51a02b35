package config

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"terraform-provider-readiness/internal/usertext"
)

// Verbatim accepts any string as it is.
func Verbatim(text string) (string, error) { return text, nil }

// WithoutBOM accepts any string, and drops the byte-order mark that file() keeps.
func WithoutBOM(text string) (string, error) { return usertext.Decode([]byte(text)), nil }

// Trimmed accepts any string, and drops a byte-order mark and the space around it.
func Trimmed(text string) (string, error) { return usertext.Trim(text), nil }

// NonBlank is for values that mean nothing when blank, which is usually an unset variable.
func NonBlank(text string) (string, error) {
	if text = usertext.Trim(text); text == "" {
		return "", errors.New("it is empty. Give a value, or leave it out")
	}
	return text, nil
}

// Duration accepts a Go duration from zero to a year.
func Duration(text string) (time.Duration, error) {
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

// PositiveDuration is Duration without zero.
func PositiveDuration(text string) (time.Duration, error) {
	parsed, err := Duration(text)
	if err == nil && parsed == 0 {
		err = errors.New(`it must be more than zero, such as "30s"`)
	}
	return parsed, err
}

// FormatDuration writes 20m for 20m0s.
func FormatDuration(d time.Duration) string {
	if d >= time.Minute && d%time.Minute == 0 {
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return d.String()
}

// Regexp accepts a pattern that is not empty.
func Regexp(text string) (*regexp.Regexp, error) {
	if text == "" {
		return nil, errors.New("it is empty, and would match anything. Leave it out")
	}
	compiled, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf(`%w. Use RE2 syntax, and write \\ before a character that should match itself`, err)
	}
	return compiled, nil
}

// Matching accepts what the pattern matches in lower case, and shows the example for anything else.
func Matching(pattern, example string) Parser[string] {
	shape := regexp.MustCompile("^(?:" + pattern + ")$")
	return func(text string) (string, error) {
		if text = strings.ToLower(usertext.Trim(text)); !shape.MatchString(text) {
			return "", fmt.Errorf("%q does not look like %s", text, example)
		}
		return text, nil
	}
}

// HTTPStatus checks a status code.
func HTTPStatus(code int) error {
	if code < 100 || code > 599 {
		return fmt.Errorf("%d is not an HTTP status. Use a number from 100 to 599", code)
	}
	return nil
}
