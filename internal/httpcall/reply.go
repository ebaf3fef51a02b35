package httpcall

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Reply is a whole HTTP reply, or in Err the reason that there is none.
type Reply struct {
	URL    *url.URL
	Status int
	Header http.Header
	Body   []byte
	Err    error
	// Peer is the address that was connected to. While it is empty, the request was surely not sent.
	Peer    string
	Proxied bool

	parsed *parsedBody
}

// Success says whether a 2xx reply was read.
func (r Reply) Success() bool { return r.Err == nil && r.Status/100 == 2 }

// Redirect says whether the reply is a 3xx.
func (r Reply) Redirect() bool { return r.Status/100 == 3 }

// IsChallenge says that the reply is a 401 which tells how to sign in.
func (r Reply) IsChallenge() bool {
	return r.Status == http.StatusUnauthorized && r.Header.Get("WWW-Authenticate") != ""
}

// Empty says whether the body is blank.
func (r Reply) Empty() bool { return len(bytes.TrimSpace(r.Body)) == 0 }

// IsMarkup says whether the body is HTML or the like, whatever its content type claims.
func (r Reply) IsMarkup() bool { return bytes.HasPrefix(bytes.TrimSpace(r.Body), []byte("<")) }

// Observe starts a pending observation of an HTTP reply, with the service's own code and message if it gave any.
// A code that is free text goes to Detail, since State is saved and traced.
func (r Reply) Observe(code, message string) wait.Observation {
	seen := wait.Observation{
		State:      fmt.Sprint("HTTP ", r.Status),
		Detail:     message,
		RetryAfter: RetryAfter(r.Header, time.Now()),
		Evidence:   wait.Evidence{Status: r.Status, Code: code, Text: message},
	}
	switch {
	case code == "", code == strconv.Itoa(r.Status):
	case observe.IsCode(code):
		seen.State += " " + code
	default:
		seen.Detail = strings.TrimSuffix(code+": "+message, ": ")
	}
	if message == "" {
		seen.Evidence.Text = r.Text()
	}
	if r.Redirect() {
		seen.Evidence.Text = "redirect to " + r.Header.Get("Location")
		seen.Detail, _, _ = strings.Cut(seen.Evidence.Text, "#") // A sign-in puts its token in the fragment.
	}
	return seen
}

// WithVerdict adds the reply's Retry-After, and what rules match on, to an observation of its content.
func (r Reply) WithVerdict(seen wait.Observation) wait.Observation {
	facts := r.Observe("", "")
	seen.RetryAfter, seen.Evidence = facts.RetryAfter, facts.Evidence
	return seen
}

// UnexpectedBody observes a successful reply whose body is not the JSON that was asked for.
func (r Reply) UnexpectedBody() wait.Observation {
	seen := r.Observe("", "")
	seen.Doubt(observe.DefaultGrace,
		"A proxy or a login page may have answered in place of the API. Check the address and HTTPS_PROXY.")
	switch err := r.JSONError(); {
	case r.Empty():
		seen.State += " with an empty body"
	case r.IsMarkup():
		seen.State += " with an HTML page"
		seen.Detail = r.Excerpt()
	case err != nil:
		seen.State += " that is not JSON"
		seen.Detail = err.Error()
	default:
		seen.State += " with JSON of another shape"
		seen.Hint += " If those are right, the API may have changed: please report that, with a trace."
	}
	return seen
}

// Longer text is cut: the redactor would not read it, and an observation may stay in memory for the whole wait.
const maxExcerptBytes = 32 << 10

var pageTitle = regexp.MustCompile(`(?is)<title[^>]*>(.*?)</title>`)

// Excerpt is the body as a message: of a web page, only its title.
func (r Reply) Excerpt() string {
	if !r.IsMarkup() {
		return string(bytes.TrimSpace(r.Body[:min(len(r.Body), maxExcerptBytes)]))
	}
	if title := pageTitle.FindSubmatch(r.Body); title != nil {
		return strings.TrimSpace(string(title[1]))
	}
	return ""
}
