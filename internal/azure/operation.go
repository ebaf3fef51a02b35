package azure

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/internal/wait"
)

// Until is what a wait wants of its target.
type Until string

// The goals of a wait.
const (
	UntilReady  Until = "ready"
	UntilExists Until = "exists"
	UntilGone   Until = "gone"
)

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
	ID         ResourceID
	URL        *url.URL
	APIVersion string
	Scope      string
	Anonymous  bool
	Header     http.Header

	Start *Start
	// Sent says that Start is not to be sent, since an earlier apply did.
	Sent bool

	Until                Until
	Preset               Preset
	StatePath, ErrorPath *probe.Path
	States               wait.States
	Export               map[string]*probe.Path
}

// Operation follows one Wait. Each attempt takes the step that the replies so far have led to.
type Operation struct {
	Wait
	// State and Output are from the reply that last passed.
	State  string
	Output map[string]string
	// MayBeRunning says that the start was, or may have been, accepted, and was not seen to fail.
	MayBeRunning bool

	caller caller
	target *url.URL
	step   wait.Probe
	// statusStates reads the operation, and resourceStates the resource.
	statusStates, resourceStates wait.States
}

// Follow prepares a wait. It makes no request.
func (c *Credential) Follow(w Wait) (*Operation, error) {
	o := &Operation{Wait: w, caller: caller{credential: c, header: w.Header}}
	if w.URL == nil {
		o.target = c.Cloud.URL(w.ID, w.APIVersion)
	} else {
		o.target = withParameter(w.URL, "api-version", w.APIVersion)
		o.hideSignatures(o.target)
	}
	if !w.Anonymous {
		if err := probe.RequireConfidential(o.target); err != nil {
			return nil, err
		}
		if w.Scope == "" && !c.Cloud.serves(o.target) {
			return nil, fmt.Errorf("%s is not ARM, so it is not sent the ARM token. Set scope to that service's, or anonymous = true",
				probe.Origin(o.target))
		}
		o.caller.signer = c.Signer(cmp.Or(w.Scope, c.Cloud.Scope()))
	}

	o.statusStates = standardStates.With(w.States)
	o.resourceStates = o.statusStates
	if w.Preset.StatePath != "" {
		o.StatePath = cmp.Or(w.StatePath, probe.MustParsePath(w.Preset.StatePath))
		o.resourceStates = w.Preset.states().With(w.States)
	}
	if w.Preset.ErrorPath != "" {
		o.ErrorPath = cmp.Or(w.ErrorPath, probe.MustParsePath(w.Preset.ErrorPath))
	}
	if o.StatePath != nil {
		o.statusStates = standardStates // The user's words are about the resource.
	}

	o.step = o.pollResource(o.resourceURL(), false)
	if w.Start != nil && !w.Sent {
		o.step = o.start
	}
	return o, nil
}

// Probe is the operation's wait.Probe.
func (o *Operation) Probe(ctx context.Context) wait.Observation { return o.step(ctx) }

func (o *Operation) resourceURL() *url.URL {
	return withParameter(o.target, "$expand", o.Preset.Expand)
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

// hideSignatures covers a server that quotes a signature outside its URL.
func (o *Operation) hideSignatures(target *url.URL) {
	const shortestSignature = 20 // longer than any api-version
	for parameter := range strings.SplitSeq(target.RawQuery, "&") {
		if _, value, _ := strings.Cut(parameter, "="); len(value) >= shortestSignature {
			unescaped, _ := url.PathUnescape(value)
			o.caller.credential.client.Secrets.Add(value, unescaped)
		}
	}
}

// pollingURL resolves an address from a reply. One that may not be sent the token gives an observation that fails.
func (o *Operation) pollingURL(reply probe.Reply, source, address string) (*url.URL, *wait.Observation) {
	resolved, err := reply.URL.Parse(strings.ReplaceAll(strings.TrimSpace(address), " ", "%20"))
	if err != nil || resolved.Host == "" || resolved.User != nil || len(resolved.RawQuery) > 64<<10 {
		return nil, &wait.Observation{Verdict: wait.Failed, State: source + " is not a usable URL"}
	}
	o.hideSignatures(resolved)
	cloud := o.caller.credential.Cloud
	if probe.Origin(resolved) == probe.Origin(o.target) || (cloud.serves(o.target) && cloud.serves(resolved)) {
		return resolved, nil
	}
	return nil, &wait.Observation{Verdict: wait.Failed, State: source + " points at another origin", Detail: probe.Origin(resolved),
		Hint: "Nothing was sent there. Only the first request's origin and ARM's own subdomains are polled. " +
			"Watch the resource with a second readiness_lro_wait that has no start."}
}
