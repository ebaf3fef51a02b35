package databricks

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// Call is one API request.
type Call struct {
	method, path string
	query        url.Values
	// body is sent as JSON.
	body     any
	outlives bool
	shape    Shape
}

// Expecting declares the reply's shape. Without one, no reply is a success.
func (c Call) Expecting(reply Shape) Call {
	c.shape = reply
	return c
}

// IsList says that the reply is a list, for which {} is a whole answer.
func (c Call) IsList() bool { return c.shape.list != "" }

// IsSCIM says that the call counts against SCIM's quota.
func (c Call) IsSCIM() bool { return strings.HasPrefix(c.path, SCIMPath) }

// Post sends the body as JSON.
func Post(path string, body any) Call { return Call{method: http.MethodPost, path: path, body: body} }

// Outliving lets a request that makes something outlive its attempt, so that we learn what it made.
func (c Call) Outliving() Call {
	c.outlives = true
	return c
}

// Get reads a path, whose segments are already escaped.
func Get(path string, query url.Values) Call {
	return Call{method: http.MethodGet, path: path, query: query}
}

// Delete removes what is at the path.
func Delete(path string) Call {
	return Call{method: http.MethodDelete, path: path, shape: Acknowledgment}
}

// Do makes the call, and decodes a good reply into result unless that is nil.
func (s *Session) Do(ctx context.Context, c Call, result any) Response {
	request := httpcall.Request{Method: c.method, URL: s.Host.URL(c.path, c.query),
		Header: http.Header{"Accept": {"application/json"}},
		Writes: c.method != http.MethodGet}
	if c.body != nil {
		body, err := json.Marshal(c.body)
		if err != nil {
			return Response{Observation: wait.Observation{Verdict: wait.Failed, State: "request cannot be encoded",
				Detail: err.Error()}}
		}
		request.Body = body
		request.Header.Set("Content-Type", "application/json")
	}
	if c.IsSCIM() {
		if s.scimCalls.Acquire(ctx, 1) != nil {
			return Response{Observation: observe.Queued("SCIM calls take turns, since Databricks limits their " +
				"rate. Lower -parallelism, or raise ${polling.attempt_timeout}.")}
		}
		defer s.scimCalls.Release(1)
	}
	if failure := s.Sign(ctx, request.Header); failure != nil {
		return Response{Observation: *failure}
	}

	if c.outlives {
		var cancel context.CancelFunc
		ctx, cancel = httpcall.Outlive(ctx)
		defer cancel()
	}
	reply := s.client.Do(ctx, request)
	s.Answered(request.Header, reply)
	got := s.Judge(reply)
	if got.OK() && !c.shape.fits(reply) {
		got.Observation = reply.UnexpectedBody()
	}
	if id := reply.Header.Get(orgIDHeader); got.OK() && id != "" && strings.Trim(id, "0123456789") == "" {
		s.reportedID.Store(&id)
	}
	if got.OK() && result != nil && reply.Decode(result) != nil {
		got.Observation = reply.UnexpectedBody()
	}
	return got
}
