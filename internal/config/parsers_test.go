package config_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-readiness/internal/config"
)

func printed[T any](parse config.Parser[T]) config.Parser[string] {
	return func(text string) (string, error) {
		value, err := parse(text)
		return fmt.Sprint(value), err
	}
}

func TestParsers(t *testing.T) {
	type texts = map[string]string
	for name, c := range map[string]struct {
		parse config.Parser[string]
		// accepted maps an input to its value, and refused to a part of its error.
		accepted, refused texts
	}{
		"Verbatim": {config.Verbatim, texts{" a ": " a ", "": ""}, nil}, //nolint:gocritic // The space is the input.
		"Trimmed":  {config.Trimmed, texts{" a\n": "a", " ": ""}, nil},
		"NonBlank": {config.NonBlank, texts{" a ": "a"}, texts{"": "empty", " \t": "empty"}}, //nolint:gocritic // The space is the input.
		"Duration": {printed(config.Duration), texts{"0s": "0s", " 1H 30m ": "1h30m0s", "8760h": "8760h0m0s"}, //nolint:gocritic // The space is the input.
			texts{"30": `Write "30s"`, "": "not a duration", "1d": "not a duration", "-1s": "negative", "8760h1s": "a year"}},
		"PositiveDuration": {printed(config.PositiveDuration), texts{"1ms": "1ms"}, texts{"0s": "more than zero", "5": "no unit"}},
		"Regexp":           {printed(config.Regexp), texts{" a+": " a+"}, texts{"": "match anything", "(": "RE2"}},
		"OneOf": {config.OneOf("GET", "POST"), texts{" post ": "POST"},
			texts{"pots": `Did you mean "POST"? The choices are: GET, POST`, "": "not known"}},
		"KeyOf": {printed(config.KeyOf(map[string]int{"two": 2, "one": 1})), texts{"TWO": "2"}, texts{"on": "are: one, two"}},
		"Matching": {config.Matching(`i-[a-f]+`, "i-abc"), texts{" I-AB ": "i-ab"},
			texts{"xi-ab": "look like i-abc", "i-abx": "look like i-abc"}},
	} {
		t.Run(name, func(t *testing.T) {
			for text, want := range c.accepted {
				if got, err := c.parse(text); err != nil || got != want {
					t.Errorf("%q gave %q and %v, want %q", text, got, err, want)
				}
			}
			for text, want := range c.refused {
				if _, err := c.parse(text); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%q gave %v, want an error with %q", text, err, want)
				}
			}
		})
	}
}

func TestHTTPStatus(t *testing.T) {
	for code, want := range map[int]bool{99: false, 100: true, 599: true, 600: false} {
		if err := config.HTTPStatus(code); (err == nil) != want {
			t.Errorf("%d gave %v", code, err)
		}
	}
}

func TestFormatDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{0: "0s", time.Minute: "1m", 90 * time.Second: "1m30s", 2 * time.Hour: "120m"} {
		equal(t, config.FormatDuration(d), want)
	}
}
