// Package operation follows an ARM resource or long-running operation until it is ready, exists or is gone.
package operation

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// Until is what a wait wants of its target.
type Until string

// The goals of a wait.
const (
	UntilReady  Until = "ready"
	UntilExists Until = "exists"
	UntilGone   Until = "gone"
)

// ReplicaWindow is how long a resource must stay there, or stay gone, once a wait has seen the opposite.
// ARM's replicas disagree for a while after a create or a delete.
const ReplicaWindow = 10 * time.Second

// Start is the request that begins an operation.
type Start struct {
	Method     string
	Body       []byte
	Idempotent bool
}

// LeavesResource says whether there is something to read at the target once the operation is over.
func (s Start) LeavesResource() bool {
	return s.Method == http.MethodPut || s.Method == http.MethodPatch
}

// Wait describes what to send, what to poll and how to read it.
type Wait struct {
	// The target is ID or URL.
	ID         azure.ResourceID
	URL        *url.URL
	APIVersion string
	Scope      string
	Anonymous  bool
	Header     http.Header

	Start *Start
	// Sent says that Start is not to be sent, since an earlier apply did.
	Sent bool
	// TearsDown says that the wait holds a destroy, so its target may be gone already.
	TearsDown bool

	Until                Until
	Preset               Preset
	StatePath, ErrorPath *jsonpath.Path
	States               wait.States
	Export               map[string]*jsonpath.Path
	// Overrule, if set, applies the user's rules. They decide which request comes next, so the caller must not apply them again.
	Overrule func(wait.Observation) wait.Observation
}

// Poller follows one Wait. It makes the requests; plan.next decides what each reply means.
type Poller struct {
	plan     plan
	progress Progress
	caller   azure.Caller
	// last is what the latest attempt saw, and nil before the first.
	last *wait.Observation
}

// Follow prepares a wait. It makes no request.
func Follow(c *azure.Client, w Wait) (*Poller, error) {
	p := &Poller{plan: newPlan(w, c.Cloud), caller: azure.Caller{Client: c, Header: w.Header}}
	p.progress = p.plan.initial()
	target := p.plan.target
	if w.URL != nil {
		p.caller.Client.HTTP.Secrets.AddRequest(target, p.caller.Header)
	}
	if w.Anonymous {
		return p, nil
	}
	if err := httpcall.RequireConfidential(target); err != nil {
		return nil, err
	}
	if w.Scope == "" && !c.Cloud.Serves(target) {
		return nil, message.Errorf("%s is not ARM, so it is not sent the ARM token. "+
			"Set ${scope} to that service's, or ${anonymous = true}", httpcall.Origin(target))
	}
	p.caller.Signer = c.Signer(cmp.Or(w.Scope, c.Cloud.Scope()))
	return p, nil
}

// Progress is what the replies so far have shown.
func (p *Poller) Progress() Progress { return p.progress }

// Advance is the operation's wait.Probe. Its first call sends Start, if there is one.
func (p *Poller) Advance(ctx context.Context) wait.Observation {
	// A request that is accepted at the deadline would never be polled.
	if p.progress.phase == starting && p.last != nil && wait.AtDeadline(ctx) {
		return *p.last
	}
	seen := p.advance(ctx)
	p.last = new(seen)
	return seen
}

func (p *Poller) advance(ctx context.Context) wait.Observation {
	for p.progress.phase != ended {
		method, body := http.MethodGet, []byte(nil)
		if p.progress.phase == starting {
			method, body = p.plan.Start.Method, p.plan.Start.Body
		}
		reply, unsent := p.caller.Send(ctx, method, p.progress.url, body)
		if unsent != nil {
			return p.plan.settle(reading{*unsent, p.progress.report}).seen
		}
		result := p.plan.next(p.progress, p.caller.Judge(reply))
		result.seen.Progress = result.phase != p.progress.phase
		p.progress = result.Progress
		p.caller.Client.HTTP.Secrets.AddRequest(p.progress.url, p.caller.Header)
		if !result.continues {
			return result.seen
		}
	}
	return p.progress.final
}

// withParameter adds to a query that lacks the parameter, and leaves the rest of it as it was written.
func withParameter(target *url.URL, name, value string) *url.URL {
	for present := range target.Query() {
		if strings.EqualFold(present, name) {
			return target
		}
	}
	extended := *target
	if value != "" {
		extended.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+name+"="+url.QueryEscape(value), "&")
	}
	return &extended
}
