package testenv

import (
	"cmp"
	"strings"
	"testing"
	"time"
)

// Equal fails the test unless the values are equal.
func Equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// NoError ends the test on an error.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Terraform wraps its messages, so texts are compared without regard to the kind of space.
func flat(text string) string { return strings.Join(strings.Fields(text), " ") }

// Contains fails the test unless the text has all the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(flat(text), flat(part)) {
			t.Errorf("missing %q in:\n%.6000s", part, text)
		}
	}
}

// Lacks fails the test if the text has one of the parts.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	text = flat(text)
	for _, part := range parts {
		if at := strings.Index(text, flat(part)); at >= 0 {
			t.Errorf("found %q in: %.600s", part, text[max(at-300, 0):])
		}
	}
}

// Eventually waits for something that another goroutine or process does.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw %s", what)
		}
	}
}

// NotEqual fails the test if the values are equal.
func NotEqual[T comparable](t testing.TB, got, unwanted T) {
	t.Helper()
	if got == unwanted {
		t.Errorf("got %v, want anything else", got)
	}
}

// AtLeast fails the test if the value is below the minimum.
func AtLeast[T cmp.Ordered](t testing.TB, got, minimum T) {
	t.Helper()
	if got < minimum {
		t.Errorf("got %v, want at least %v", got, minimum)
	}
}

// InOrder fails the test unless the text has all the parts, each after the one before.
func InOrder(t testing.TB, text string, parts ...string) {
	t.Helper()
	rest := flat(text)
	for i, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, flat(part)); !found {
			t.Errorf("missing %q after %q in:\n%.6000s", part, parts[:i], text)
			return
		}
	}
}
