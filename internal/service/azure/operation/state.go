package operation

import (
	"cmp"
	"net/url"
	"time"

	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/wait"
)

// phase is the request that an operation makes next.
type phase int

const (
	starting phase = iota
	// pollingStatus follows Azure-AsyncOperation or Operation-Location.
	pollingStatus
	pollingLocation
	// readingResource reads the resource, or the result of a POST.
	readingResource
	awaitingDeletion
	// ended makes no more requests.
	ended
)

// Progress is the whole state of an operation.
type Progress struct {
	// State and Output are from the reply that last passed.
	State  string
	Output map[string]string
	// Accepted says that this wait's start was, or may have been, accepted. MayBeRunning adds that it was not seen to end.
	Accepted, MayBeRunning bool

	phase phase
	url   *url.URL
	// resultAddress is the first reply's Location, where a POST's result will be.
	resultAddress string
	// succeeded says that the operation itself is done, and only its resource is still read.
	succeeded bool
	// expectsRequestID says that this service's replies have one, so that a bare success without it is someone else's.
	expectsRequestID bool
	// answered202 says that the polling URL has used its status code to mean "not yet".
	answered202 bool
	// missingSince is when the polling URL began to answer 404, and statusLost says that it did so for its whole grace.
	missingSince time.Time
	statusLost   bool
	// failingSince is when the first operation failed, if the start is being sent again.
	failingSince time.Time
	// existed says that a DELETE found its target, so that a later 404 is not a mistyped id.
	existed bool
	// emptyPages counts those of a list that this attempt has read past.
	emptyPages int
	// final is what an ended operation keeps reporting.
	final wait.Observation
}

// transition is the new state after a reply, and what to report.
type transition struct {
	Progress
	seen wait.Observation
	// continues says that there is nothing to report yet, and that the next request follows with no pause.
	continues bool
}

func (s Progress) to(next phase, target *url.URL) Progress {
	s.phase, s.url = next, target
	return s
}

func (s Progress) report(seen wait.Observation) transition {
	return transition{Progress: s, seen: seen}
}

func (s Progress) proceed() transition { return transition{Progress: s, continues: true} }

// end makes the observation final. No rule sees its repeats, so none can hold it pending forever.
func (s Progress) end(seen wait.Observation) transition {
	s.phase, s.final = ended, seen
	if seen.Verdict != wait.Ready {
		s.final.Verdict, s.final.Evidence = wait.Failed, wait.Evidence{}
	}
	return s.report(seen)
}

// plan is a Wait with its defaults filled in. Its methods are pure.
type plan struct {
	Wait
	cloud  azure.Cloud
	target *url.URL
	// statusStates reads the operation, and resourceStates the resource.
	statusStates, resourceStates wait.States
}

func newPlan(w Wait, cloud azure.Cloud) plan {
	p := plan{Wait: w, cloud: cloud, statusStates: observe.Override(standardStates, w.States)}
	if w.Preset.ListsLocks {
		w.APIVersion = cmp.Or(w.APIVersion, locksAPIVersion)
	}
	if w.URL == nil {
		p.target = cloud.URL(w.ID, w.APIVersion)
	} else {
		p.target = withParameter(w.URL, "api-version", w.APIVersion)
	}
	if w.Preset.ListsLocks {
		p.target = locksOf(p.target)
	}
	p.resourceStates = p.statusStates
	if w.Overrule == nil {
		p.Overrule = func(seen wait.Observation) wait.Observation { return seen }
	}
	if w.StatePath != nil {
		p.Preset.Requires, p.Preset.AlsoReady = "", Exception{} // They go with the preset's own path.
	}
	if w.Preset.StatePath != "" {
		p.StatePath = cmp.Or(w.StatePath, jsonpath.MustParse(w.Preset.StatePath))
		p.resourceStates = observe.Override(w.Preset.states(), w.States)
	}
	if w.Preset.ErrorPath != "" {
		p.ErrorPath = cmp.Or(w.ErrorPath, jsonpath.MustParse(w.Preset.ErrorPath))
	}
	if p.StatePath != nil {
		p.statusStates = standardStates // The user's words are about the resource.
	}
	return p
}

func (p plan) initial() Progress {
	s := Progress{expectsRequestID: p.cloud.IsMicrosofts && p.cloud.Serves(p.target)}
	if p.Start != nil && !p.Sent {
		return s.to(starting, p.target)
	}
	return p.watch(s)
}

// watch goes on to poll the target itself.
func (p plan) watch(s Progress) Progress {
	if p.Until == UntilGone {
		return s.to(awaitingDeletion, p.target)
	}
	return s.to(readingResource, withParameter(p.target, "$expand", p.Preset.Expand))
}

// reading is what a reply says, and how to go on once the user's rules have been applied to it.
type reading struct {
	seen wait.Observation
	then func(wait.Observation) transition
}

// settle is the only place that applies the user's rules.
func (p plan) settle(r reading) transition { return r.then(p.Overrule(r.seen)) }

func (p plan) next(s Progress, got azure.Response) transition { return p.settle(p.read(s, got)) }

func (p plan) read(s Progress, got azure.Response) reading {
	s.expectsRequestID = s.expectsRequestID || azure.HasRequestID(got.Reply)
	if got.Success() {
		s.missingSince = time.Time{}
	}
	switch s.phase {
	case starting:
		return p.onStart(s, got)
	case pollingStatus:
		return p.onStatus(s, got)
	case pollingLocation:
		return p.onLocation(s, got)
	case readingResource:
		if p.Preset.ListsLocks {
			return p.onLocks(s, got)
		}
		return p.onResource(s, got)
	case awaitingDeletion:
		return reading{p.judgeDeletion(got), s.report}
	case ended:
	}
	return reading{then: func(wait.Observation) transition { return s.report(s.final) }}
}
