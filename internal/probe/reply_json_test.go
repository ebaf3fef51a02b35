package probe_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/testenv"
	"terraform-provider-readiness/internal/wait"
)

type inner struct {
	A any
	K *inner
}

type outer struct {
	inner
	B      struct{ A, B any }
	Dotted json.RawMessage `json:"a.b,omitempty"`
	C      []inner
}

// readsAsAWhole compares each shortcut with decoding the whole body.
func readsAsAWhole(t interface{ Errorf(string, ...any) }, body, text string) {
	reply := probe.Reply{Body: []byte(body)}
	document, invalid := probe.DecodeJSON(reply.Body)
	if got := reply.JSONError(); fmt.Sprint(got) != fmt.Sprint(invalid) {
		t.Errorf("%s: the error is %v, want %v", body, got, invalid)
	}

	var got, want outer
	if gotErr, wantErr := reply.Decode(&got), json.Unmarshal(reply.Body, &want); (gotErr == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
		t.Errorf("%s: decoded %+v, %v, want %+v, %v", body, got, gotErr, want, wantErr)
	}

	var members map[string]json.RawMessage
	if _ = json.Unmarshal(reply.Body, &members); !reflect.DeepEqual(reply.Members(), members) {
		t.Errorf("%s: the members are %s, want %s", body, reply.Members(), members)
	}

	// The order of an object's members is random.
	if path, err := probe.ParsePath(text); err == nil && !strings.Contains(strings.ReplaceAll(text, "[*]", ""), "*") &&
		!strings.Contains(text, "keys") && !strings.Contains(text, "values") {
		got, gotErr := reply.Find(path)
		if want, wantErr := path.Find(document); (gotErr == nil) != (wantErr == nil) || wait.Text(got) != wait.Text(want) {
			t.Errorf("%s in %s is %s, %v, want %s, %v", text, body, wait.Text(got), gotErr, wait.Text(want), wantErr)
		}
	}
}

func FuzzPartialDecoding(f *testing.F) {
	for _, body := range []string{"", "null", " 1 ", `{"a":1} x`, `{"a":`, `[{"a":1,"b":2},3]`, "{\"\xff\":1}",
		`{"a":{"b":1},"a":{"c":2},"B":{"a":1},"b":{"B":1e999}}`, `{"\u0061":9007199254740993,"\u212a":{"a":"\"}\\"},"a.b":[ 1 ]}`,
		`{"a":[{"b":"x","c":{"a":1}},{"b":"y","c":{"a":2}}],"c":[{"a":1}]}`} {
		for _, path := range []string{"a", "a.b", `"a.b"[0]`, "[0].a", "a[?b=='y'].c.a | [0]", "a.b || c", "a | b || c", "length(a)", "@"} {
			f.Add(body, path)
		}
	}
	f.Fuzz(func(t *testing.T, body, path string) { readsAsAWhole(t, body, path) })
}

func drawJSON(t *rapid.T, depth int) string {
	kind := rapid.IntRange(0, 5).Draw(t, "kind")
	if depth == 0 || kind == 5 {
		return rapid.SampledFrom([]string{"1", `"x"`, "null", "false", `"]\"}"`, "1e999", `"` + strings.Repeat("x", 5000) + `"`}).Draw(t, "scalar")
	}
	var parts []string
	for range rapid.IntRange(0, 4).Draw(t, "length") {
		name := ""
		if kind < 3 {
			name = rapid.SampledFrom([]string{`"a":`, `"b" : `, `"c":`, `"A":`, `"\u0062":`, `"a.b":`, `"k":`}).Draw(t, "name")
		}
		parts = append(parts, name+drawJSON(t, depth-1))
	}
	if kind < 3 {
		return "{" + strings.Join(parts, ",") + " }"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func TestPartialDecodingChangesNoResult(t *testing.T) {
	starts := []string{"a", "b", "A", `"a.b"`, "[0]", "[*]", "[?a]", "!a"}
	steps := []string{".a", ".b", ".c", "[0]", "[-1]", "[*]", "[]", "[1:]", "[?a]", "[?b=='x']", "[?a.b || !c]", "[?a.contains(b, 'x')]", "[?@]",
		" | a", " | [0]", " || b", " || 'x'", " && a", " == b", " != `{}`", ".[a, b]", ".length(a)", " || [0]", " | 'x' | a"}
	rapid.Check(t, func(t *rapid.T) {
		body := drawJSON(t, 4)
		for range 20 {
			rest := rapid.SliceOfN(rapid.SampledFrom(steps), 0, 4).Draw(t, "steps")
			readsAsAWhole(t, body, rapid.SampledFrom(starts).Draw(t, "start")+strings.Join(rest, ""))
		}
	})
}

func TestAPlainPathDecodesOnlyWhatItSees(t *testing.T) {
	body := []byte(`{"a":{"items":[` + strings.Repeat(`{"id":1},`, 100_000) + `{}],"list":[{"id":1,"s":"up"}],"s":"up"}}`)
	for _, path := range []string{"a.s", `a."s"`, "a.list[?id==`1`].s | [0]", "a.absent || a.list[0].s"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		value, err := probe.Reply{Body: body}.Find(probe.MustParsePath(path))
		runtime.ReadMemStats(&after)
		testenv.NoError(t, err)
		testenv.Equal(t, value, "up")
		if used := after.TotalAlloc - before.TotalAlloc; used > uint64(len(body)) {
			t.Errorf("%s allocated %d bytes for a body of %d", path, used, len(body))
		}
	}
}
