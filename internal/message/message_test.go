package message_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"terraform-provider-readiness/internal/message"
)

func asFlag(a message.Argument) string { return "--" + a.Path + "<" + a.Value + ">" }

func TestOnlyOurOwnWordsNameArguments(t *testing.T) {
	const foreign = "pay $5 or set ${grace} $$ %s"
	states := message.Argument{Path: "states", Value: `{ ready = ["50% }"] }`}
	rules := message.Argument{Path: "rules", Value: `[{ status = [401, 403], verdict = "ready" }]`}
	for _, c := range []struct {
		text      message.Text
		hcl, flag string
	}{
		{`Set ${until = "exists"}.`, `Set until = "exists".`, `Set --until<"exists">.`},
		{"Check ${provider.ca_file}", "Check the provider's ca_file", "Check --provider.ca_file<>"},
		{states.Text(), "states " + states.Value, "--states<" + states.Value + ">"},
		{rules.Text(), `a rules block with status = [401, 403] and verdict = "ready"`, "--rules<" + rules.Value + ">"},
		{`${checks = ["jobs"]}`, `checks = ["jobs"]`, `--checks<["jobs"]>`},
		{message.Plain(foreign), foreign, foreign},
		{message.Format("%s, %03d, %v", foreign, 7, errors.New(foreign)), foreign + ", 007, " + foreign,
			foreign + ", 007, " + foreign},
		{message.Of(message.Errorf("a: %v", message.Errorf("set ${grace}"))), "a: set grace", "a: set --grace<>"},
		{message.Of(fmt.Errorf("$a: %w", message.Errorf("set ${grace}"))), "$a: set grace", "$a: set grace"},
		{message.Sentence(message.Join("", "One.", "", "${two}")), "One. two.", "One. --two<>."},
	} {
		if hcl, flag := message.Spell(c.text, message.HCL), message.Spell(c.text, asFlag); hcl != c.hcl || flag != c.flag {
			t.Errorf("got %q and %q, want %q and %q", hcl, flag, c.hcl, c.flag)
		}
	}
}

func TestErrorfWraps(t *testing.T) {
	if err := message.Errorf("reading: %v", io.EOF); !errors.Is(err, io.EOF) {
		t.Errorf("%v does not wrap its cause", err)
	}
}
