package databricks

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/wait"
)

// call is one API request.
type call struct {
	method, path string
	query        url.Values
	// body is sent as JSON.
	body any
	// outlives lets a request that makes something outlive its attempt, so that we learn what it made.
	outlives bool
	// shape is nil only where the caller demands a field of the reply itself.
	shape *shape
}

func (c call) expecting(reply *shape) call {
	c.shape = reply
	return c
}

func post(path string, body any) call { return call{method: http.MethodPost, path: path, body: body} }

func (c call) outliving() call {
	c.outlives = true
	return c
}

func get(path string, query url.Values) call {
	return call{method: http.MethodGet, path: path, query: query}
}

// response is a judged reply. It is Ready when the API gave a JSON object that is not an error.
type response struct {
	observe.Observation
	reply probe.Reply
	cause cause
}

func (a response) ok() bool { return a.Verdict == wait.Ready }

func (a response) writeOutcome() probe.WriteStatus {
	if a.ok() {
		return probe.Written
	}
	return a.reply.WriteStatus(a.Evidence.Code != "" || fromDatabricks(a.reply))
}

// notFound needs Databricks' own code, since a bare 404 may be a proxy's.
func (a response) notFound() bool {
	code := a.Evidence.Code
	return (a.reply.Status == http.StatusNotFound || a.reply.Status == http.StatusBadRequest) && !a.reply.IsMarkup() &&
		(code == "RESOURCE_DOES_NOT_EXIST" || (code == "NOT_FOUND" && fromDatabricks(a.reply)))
}

// errorMatches looks at the error's code and message.
func (a response) errorMatches(pattern *regexp.Regexp) bool {
	return !a.ok() && pattern.MatchString(a.Evidence.Code+" "+a.Evidence.Text)
}

// inStep reports a step on the way to the check's own question.
func (a response) inStep(step string) *observe.Observation { return new(a.Preliminary(step)) }

// pending is for a good reply that is not yet the awaited one.
func (a response) pending(state string, hint message.Text) response {
	return response{Observation: a.reply.WithVerdict(observe.Observation{State: state, Hint: hint}), reply: a.reply}
}

// moving is pending for a reply that shows the work going on.
func (a response) moving(state string) response {
	a = a.pending(state, "")
	a.Progress = true
	return a
}

// doubtful is for a good reply that may never become the awaited one. It fails after the grace period.
func (a response) doubtful(state string, grace time.Duration, hint message.Text) response {
	a = a.pending(state, hint)
	a.Doubt(grace, hint)
	return a
}

// do makes the call, and decodes a good reply into result unless that is nil.
func (s *Session) do(ctx context.Context, c call, result any) response {
	request := probe.Request{Method: c.method, URL: s.Host.at(c.path, c.query), Header: http.Header{"Accept": {"application/json"}},
		Writes: c.method != http.MethodGet}
	if c.body != nil {
		body, err := json.Marshal(c.body)
		if err != nil {
			return response{Observation: observe.Observation{Verdict: wait.Failed, State: "request cannot be encoded", Detail: err.Error()}}
		}
		request.Body = body
		request.Header.Set("Content-Type", "application/json")
	}
	if strings.HasPrefix(c.path, scim) {
		if s.scimCalls.Acquire(ctx, 1) != nil {
			return response{Observation: observe.Queued("SCIM calls take turns, since Databricks limits their rate. Lower -parallelism, or raise polling.attempt_timeout.")}
		}
		defer s.scimCalls.Release(1)
	}
	if failure := s.Sign(ctx, request.Header); failure != nil {
		return response{Observation: *failure}
	}

	if c.outlives {
		var cancel context.CancelFunc
		ctx, cancel = probe.Outlive(ctx)
		defer cancel()
	}
	reply := s.client.Do(ctx, request)
	s.Answered(request.Header, reply)
	got := s.judge(reply)
	if got.ok() && c.shape != nil && !c.shape.fits(reply) {
		got.Observation = reply.UnexpectedBody()
	}
	if id := reply.Header.Get(orgIDHeader); got.ok() && id != "" && strings.Trim(id, "0123456789") == "" {
		s.reportedID.Store(&id)
	}
	if got.ok() && result != nil && reply.Decode(result) != nil {
		got.Observation = reply.UnexpectedBody()
	}
	return got
}

// paged is the part of a list's reply that says whether there is more.
type paged struct {
	NextPageToken string `json:"next_page_token"`
}

func (p paged) next() string { return p.NextPageToken }

// maxPages bounds the requests and the memory of one list.
const maxPages = 200

// eachPage reads a list to its end: a page can be empty and still have a token. Unless the response is ok, the list is incomplete.
func eachPage[P interface{ next() string }](ctx context.Context, s *Session, first call, visit func(P)) response {
	return firstPages(ctx, s, first, maxPages, visit)
}

func firstPages[P interface{ next() string }](ctx context.Context, s *Session, first call, limit int, visit func(P)) response {
	first.query = maps.Clone(first.query)
	for seen := map[string]bool{}; ; {
		var page P
		got := s.do(ctx, first, &page)
		if !got.ok() {
			return got
		}
		visit(page)
		if page.next() == "" {
			return got
		}
		if seen[page.next()] {
			return got.doubtful("the list's pages go round in a circle", observe.DefaultGrace, "")
		}
		if seen[page.next()] = true; len(seen) == limit {
			return got.doubtful(fmt.Sprintf("the list has more than %d pages", limit), observe.DefaultGrace, "")
		}
		first.query.Set("page_token", page.next())
	}
}
