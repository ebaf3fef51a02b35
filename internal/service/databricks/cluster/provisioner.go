package cluster

import (
	"context"
	"net/http"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// Desired says what is wanted of a mount cluster.
type Desired struct {
	// ID is empty for a new cluster.
	ID string
	// Spec is nil for a cluster that something else owns, which is never edited.
	Spec *Spec
	// Former is the spec that was last applied.
	Former     Spec
	Pin, Unpin bool
	// PinWasRefused makes a missing pin drift only if another try could work.
	PinWasRefused bool
	// PinOnly leaves a stopped cluster stopped.
	PinOnly bool
	States  wait.States
}

// Provisioner creates, pins, edits and starts a cluster, until it has run a command. lifecycle chooses each step.
type Provisioner struct {
	desired   Desired
	lifecycle lifecycle
	session   api
	creation  *creation
	command   command
	// found says that the cluster has been read once. Before that, a new one may be unknown to the API.
	found bool
	// pinRefusal is the workspace's reason, if it refused the pin.
	pinRefusal string
	pinTries   int
	// requirements are what refused updates have taught.
	requirements requirements
	// last is the previous attempt's observation, and advanced says that the workspace accepted a step in this one.
	last     *wait.Observation
	advanced bool
}

// NewProvisioner prepares the wait. It makes no request.
func NewProvisioner(session *databricks.Session, desired Desired) *Provisioner {
	s := api{session}
	p := &Provisioner{desired: desired, lifecycle: newLifecycle(desired), session: s, command: command{session: s}}
	if desired.ID == "" {
		p.creation = newCreation(s, *desired.Spec)
	}
	return p
}

// ClusterID is empty while no cluster is known to exist.
func (p *Provisioner) ClusterID() string { return p.desired.ID }

// PinRefused says that the workspace would not pin the cluster.
func (p *Provisioner) PinRefused() bool { return p.pinRefusal != "" }

// notSentAtDeadline stands for a create, start or update that was not sent, since nothing would follow it up.
var notSentAtDeadline = &wait.Observation{State: "no time is left for the next step",
	Evidence: wait.Evidence{Preliminary: true}}

// Advance is the wait.Probe. It takes as many steps as it can on one read of the cluster.
func (p *Provisioner) Advance(ctx context.Context) wait.Observation {
	p.advanced = false
	latest := p.takeSteps(ctx)
	if latest == notSentAtDeadline && p.last != nil && p.last.Verdict != wait.Ready {
		latest = p.last
	}
	p.last = latest
	seen := *latest
	seen.Progress = seen.Progress || p.advanced
	return seen
}

func (p *Provisioner) takeSteps(ctx context.Context) *wait.Observation {
	var problem *wait.Observation
	if p.desired.ID == "" {
		if p.desired.ID, problem = p.creation.attempt(ctx); problem != nil {
			return problem
		}
		p.advanced = true
	}
	p.command.clusterID = p.desired.ID

	current, problem := p.read(ctx)
	for problem == nil {
		next, step, seen := p.lifecycle.next(current, p.desired.States)
		p.lifecycle = next
		accepted := false
		switch step {
		case testCluster:
			return new(p.command.attempt(ctx))
		case reportState:
			p.command.reset(ctx)
			return &seen
		case unpinCluster:
			accepted, problem = p.unpin(ctx)
		case pinCluster:
			accepted, problem = p.pin(ctx)
		case updateCluster:
			accepted, problem = p.update(ctx, current)
		case startCluster:
			accepted, problem = p.start(ctx)
		}
		if accepted {
			p.lifecycle, p.advanced = p.lifecycle.done(step, current), true
		}
	}
	return problem
}

// Cleanup closes what the wait opened, and makes sure that ClusterID names any cluster that it made.
func (p *Provisioner) Cleanup(ctx context.Context) (warnings []message.Warning) {
	if p.creation != nil {
		var warning message.Warning
		p.desired.ID, warning = p.creation.reconcile(ctx, p.desired.ID)
		warnings = append(warnings, warning)
	}
	if p.PinRefused() {
		warnings = append(warnings, message.Warning{Summary: "The cluster is not pinned",
			Detail: message.Format("Databricks purges %s once it has been stopped for 30 days, and the next apply "+
				"then needs a new one. Only a workspace admin can pin, and only 100 clusters. Set ${pinned = false} "+
				"to accept that. The workspace said: %s", p.desired.ID, p.pinRefusal)})
	}
	return append(warnings, p.command.close(ctx))
}

func (p *Provisioner) read(ctx context.Context) (details, *wait.Observation) {
	current, got := p.session.getCluster(ctx, p.desired.ID)
	switch {
	case got.OK():
		p.found = true
		return current, nil
	case !isGone(got):
	case p.creation != nil && !p.found:
		got.Verdict, got.Hint = wait.Pending, "The new cluster has not shown up yet."
	case p.desired.Spec == nil:
		got.Verdict = wait.Failed
		got.Hint = message.Format("The cluster %s is gone. Point ${existing_cluster_id} at a live cluster, "+
			"or remove it so that this resource makes one.", p.desired.ID)
	default:
		got.Verdict, got.Hint = wait.Failed, "The cluster was deleted during the wait. Apply again to get a new one."
	}
	return current, got.InStep("read")
}

func (p *Provisioner) unpin(ctx context.Context) (accepted bool, problem *wait.Observation) {
	if got := p.session.Do(ctx, clusterAction("unpin", p.desired.ID), nil); !got.OK() {
		return false, got.InStep("unpin")
	}
	return true, nil
}

func (p *Provisioner) pin(ctx context.Context) (settled bool, problem *wait.Observation) {
	got := p.session.Do(ctx, clusterAction("pin", p.desired.ID), nil)
	if got.OK() {
		return true, nil
	}
	if !isPinRefusal(got) {
		return false, got.InStep("pin")
	}
	// A new admin's rights, like a new workspace, can be refused for a moment. A refusal for too many pins is permanent.
	if p.pinTries++; p.pinTries < maxPinTries && !got.ErrorMatches(pinLimit) && !wait.AtDeadline(ctx) {
		return false, &wait.Observation{State: "pin: " + got.State, Detail: got.Detail,
			Evidence: wait.Evidence{Preliminary: true}}
	}
	if already, _ := p.session.isPinned(ctx, p.desired.ID); !already {
		p.pinRefusal = got.StateAndDetail()
	}
	return true, nil
}

// maxPinTries is small, since a caller who is no admin waits through them all.
const maxPinTries = 4

var pinLimit = databricks.AnyOf("pinned")

func isPinRefusal(got databricks.Response) bool {
	refusal := got.Reply.Status == http.StatusForbidden || got.Reply.Status == http.StatusBadRequest
	return (refusal && got.Verdict != wait.Pending && got.Cause != databricks.CauseCredentials && !isGone(got)) ||
		(got.Reply.Status/100 == 4 && got.ErrorMatches(pinLimit))
}

// update changes only our fields: clusters/edit would drop all the others.
func (p *Provisioner) update(ctx context.Context, current details) (accepted bool, problem *wait.Observation) {
	want := p.desired.Spec.applyToExisting(current, p.desired.Former)
	if want.requirements = p.requirements; want.requirements.encryption && want.defaultNode {
		want.NodeType = ""
	}
	if !sameMode(want.AccessMode, current.AccessMode) || want.SingleUser != current.SingleUser ||
		want.Pool != current.Pool || want.NodeType != current.NodeType {
		if problem := p.session.fillDefaults(ctx, &want); problem != nil {
			return false, problem
		}
	}
	changes, mask := want.changesFrom(current.attributes)
	if len(mask) == 0 {
		return true, nil
	}
	if current.State != running && current.State != terminated && current.State != errored {
		return false, &wait.Observation{State: "update: the cluster is " + observe.Code(current.State),
			Evidence: wait.Evidence{Preliminary: true}}
	}
	if wait.AtDeadline(ctx) {
		return false, notSentAtDeadline
	}

	got := p.session.Do(ctx, databricks.Post(clustersAPI+"/update", struct {
		clusterRef
		Mask     string     `json:"update_mask"`
		Settings attributes `json:"cluster"`
	}{clusterRef{p.desired.ID}, strings.Join(mask, ","), changes}).Expecting(databricks.Acknowledgment), nil)
	if got.WriteStatus() != httpcall.NotWritten {
		p.lifecycle = p.lifecycle.restarting(current)
	}
	got = want.adaptTo(got)
	p.requirements = want.requirements
	if accepted = got.OK(); accepted {
		got = got.Pending("changed "+strings.Join(mask, ", "), "")
	}
	return accepted, got.InStep("update")
}

func (p *Provisioner) start(ctx context.Context) (accepted bool, problem *wait.Observation) {
	p.command.reset(ctx)
	if wait.AtDeadline(ctx) {
		return false, notSentAtDeadline
	}
	got := p.session.Do(ctx, clusterAction("start", p.desired.ID), nil)
	if !got.OK() && !got.ErrorMatches(unexpectedState) { // Someone else may have started it.
		return false, got.InStep("start")
	}
	return true, new(stillStarting)
}
