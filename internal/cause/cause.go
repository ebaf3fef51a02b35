// Package cause says why a call failed, and for how long it is worth trying again.
package cause

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// Failure is one error of a plan or an apply.
type Failure struct {
	// Text is the error's summary, and then its detail.
	Text string
	// ResourceType is such as aws_iam_role. It may start with "data.".
	ResourceType string
	// Action is create, update, delete or read. Any other is treated with the care of a create.
	Action string
	// Changed says that this apply has just changed something.
	Changed bool
}

// Verdict holds none of the failure's text, so it is safe to print and to store.
type Verdict struct {
	// ID names the cause in traces, and Words names it for people.
	ID, Words string
	// Patience is how long to keep trying. Zero means to stop at once.
	Patience time.Duration
	// Gate is the type of the gate that would have prevented it, if there is one.
	Gate string
	// Vague says that only general words matched, such as "not found", which a mistake gives more often than a lag.
	Vague bool
	// MayHaveLanded says that the service may have carried out a create or an update, which must not be sent again.
	MayHaveLanded bool
}

// The IDs that callers tell apart. Unknown is a refusal that no row knows.
const (
	Unknown    = "unknown"
	StillInUse = "in-use"
	AzureRole  = "azure-role"
	Entra      = "entra"
)

// A link's words are not the error's, and an amount is not a status. Kubernetes calls it an internal error when it refuses a
// request for want of a webhook. A failed provisioning state is not one that will pass.
var misleading = anyCase(`https?://[^\s"]+`, `\b(limit|maximum|quota|usage|than|most)( of| is|:)? 50[024]\b`,
	`Internal error occurred: (failed calling)`, `provisioning state\W+(is\W+)?failed`, `failed\W+provisioning state`)

// Classify reads a failure through the table.
func Classify(failure Failure) Verdict {
	text := misleading.ReplaceAllString(strings.Join(strings.Fields(failure.Text), " "), "$1$3")
	failure.Text = strings.TrimPrefix(text, "Error: ")
	failure.ResourceType = strings.TrimPrefix(failure.ResourceType, "data.")

	rows := table()
	r := rows[slices.IndexFunc(rows, func(r row) bool { return r.matches(failure) })]
	verdict := Verdict{ID: r.id, Words: r.words, Patience: r.patience, Gate: r.gate, Vague: r.vague, MayHaveLanded: mayHaveLanded(failure)}
	if r.mistakeToo && !failure.Changed {
		verdict.Patience = 0
	}
	return verdict
}

// row is one cause.
type row struct {
	id, words string
	patience  time.Duration
	// mistakeToo marks an error that a mistake gives too. It looks like a lag only after a change.
	mistakeToo bool
	vague      bool
	gate       string
	// source is what the patience rests on.
	source  string
	matches test
}

type test func(Failure) bool

func anyCase(phrases ...string) *regexp.Regexp {
	return regexp.MustCompile("(?is)" + strings.Join(phrases, "|"))
}

func has(pattern *regexp.Regexp) test {
	return func(f Failure) bool { return pattern.MatchString(f.Text) }
}

func says(phrases ...string) test { return has(anyCase(phrases...)) }

// status matches an HTTP status as the vendors' SDKs print it, and not the same digits in a name or an amount.
func status(codes string) string {
	return `\b(status ?(code)?|code|error|response|HTTP(/[\d.]+)?|returned|received|got|with)[ :="]{1,4}(` + codes + `)\b|` +
		`\((` + codes + `)\)|(^|: )(` + codes + `)( |:|$)`
}

func of(typePrefixes ...string) test {
	return func(f Failure) bool {
		return slices.ContainsFunc(typePrefixes, func(prefix string) bool { return strings.HasPrefix(f.ResourceType, prefix) })
	}
}

func during(actions ...string) test {
	return func(f Failure) bool { return slices.Contains(actions, f.Action) }
}

func both(a, b test) test   { return func(f Failure) bool { return a(f) && b(f) } }
func either(a, b test) test { return func(f Failure) bool { return a(f) || b(f) } }
func unless(a, b test) test { return func(f Failure) bool { return !a(f) && b(f) } }
