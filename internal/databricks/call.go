package databricks

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

// call is one API request.
type call struct {
	method, path string
	query        url.Values
	// body is sent as JSON.
	body any
	// linger lets a request that makes something outlive its attempt, so that we learn what it made.
	linger time.Duration
}

func post(path string, body any) call { return call{method: http.MethodPost, path: path, body: body} }

// briefLinger is short enough to keep Ctrl-C prompt.
const briefLinger = 500 * time.Millisecond

func (c call) lingering(linger time.Duration) call {
	c.linger = linger
	return c
}

// outlive returns a context that ends some time after its parent does.
func outlive(parent context.Context, extra time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	go func() {
		defer cancel()
		select {
		case <-ctx.Done():
		case <-parent.Done():
			select {
			case <-ctx.Done():
			case <-time.After(extra):
			}
		}
	}()
	return ctx, cancel
}

func get(path string, query url.Values) call {
	return call{method: http.MethodGet, path: path, query: query}
}

// answer is a judged reply. It is Ready when the API gave a JSON object that is not an error.
type answer struct {
	wait.Observation
	reply probe.Reply
}

func (a answer) ok() bool { return a.Verdict == wait.Ready }

// mayHaveActed says that a write was not surely refused.
func (a answer) mayHaveActed() bool {
	return a.reply.Peer != "" && (a.reply.Err != nil || a.reply.Status >= http.StatusInternalServerError || a.reply.Success())
}

// mentions looks at the error's code and message.
func (a answer) mentions(pattern *regexp.Regexp) bool {
	return !a.ok() && pattern.MatchString(a.Evidence.Code+" "+a.Evidence.Text)
}

// before reports a step on the way to the check's own question.
func (a answer) before(step string) *wait.Observation { return new(a.Preliminary(step)) }

// lacking turns a good reply that is not yet the awaited one into a pending observation.
func (a answer) lacking(state, hint string) answer {
	return answer{a.reply.Judged(wait.Observation{State: state, Hint: hint}), a.reply}
}

// doubted is lacking for what may never change, and so fails after the grace period.
func (a answer) doubted(state string, grace time.Duration, hint string) answer {
	a = a.lacking(state, hint)
	a.Doubt(grace, hint)
	return a
}

// do makes the call, and decodes a good reply into result unless that is nil.
func (s *Session) do(ctx context.Context, c call, result any) answer {
	request := probe.Request{Method: c.method, URL: s.Host.at(c.path, c.query), Header: http.Header{"Accept": {"application/json"}}}
	if c.body != nil {
		body, err := json.Marshal(c.body)
		if err != nil {
			return answer{Observation: wait.Observation{Verdict: wait.Failed, State: "request cannot be encoded", Detail: err.Error()}}
		}
		request.Body = body
		request.Header.Set("Content-Type", "application/json")
	}
	if strings.HasPrefix(c.path, scim) {
		if err := s.scimCalls.Take(ctx); err != nil {
			return answer{Observation: probe.Unreachable(err)}
		}
		defer s.scimCalls.Release()
	}
	if failure := s.Sign(ctx, request.Header); failure != nil {
		return answer{Observation: *failure}
	}

	if c.linger > 0 && ctx.Err() == nil {
		var cancel context.CancelFunc
		ctx, cancel = outlive(ctx, c.linger)
		defer cancel()
	}
	reply := s.client.Do(ctx, request)
	s.Answered(request.Header, reply)
	seen, usable := s.judge(reply)
	if id := reply.Header.Get("X-Databricks-Org-Id"); usable && id != "" && strings.Trim(id, "0123456789") == "" {
		s.reportedID.Store(&id)
	}
	if usable && result != nil && json.Unmarshal(reply.Body, result) != nil {
		seen = reply.Unusable()
	}
	return answer{seen, reply}
}

// paged is the part of a list's reply that says whether there is more.
type paged struct {
	NextPageToken string `json:"next_page_token"`
}

func (p paged) next() string { return p.NextPageToken }

// eachPage reads a list to its end: a page can be empty and still have a token. Unless the answer is ok, the list is incomplete.
func eachPage[P interface{ next() string }](ctx context.Context, s *Session, first call, visit func(P)) answer {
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
			return got.doubted("the list's pages go round in a circle", wait.DefaultGrace, "")
		}
		seen[page.next()] = true
		first.query.Set("page_token", page.next())
	}
}
