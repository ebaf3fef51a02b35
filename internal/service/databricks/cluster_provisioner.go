package databricks

import (
	"context"
	"net/http"
	"strings"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/probe"
	"terraform-provider-readiness/wait"
)

// DesiredCluster says what is wanted of a mount cluster.
type DesiredCluster struct {
	// ID is empty for a new cluster.
	ID string
	// Spec is nil for a cluster that something else owns, which is never edited.
	Spec *ClusterSpec
	// Former is the spec that was last applied.
	Former     ClusterSpec
	Pin, Unpin bool
	// PinWasRefused makes a missing pin drift only if another try could work.
	PinWasRefused bool
	// PinOnly leaves a stopped cluster stopped.
	PinOnly bool
	States  wait.States
}

// Provisioner creates, pins, edits and starts a cluster, until it has run a command. clusterLife chooses each step.
type Provisioner struct {
	desired  DesiredCluster
	life     clusterLife
	session  *Session
	creation *creation
	command  command
	// found says that the cluster has been read once. Before that, a new one may be unknown to the API.
	found bool
	// pinRefusal is the workspace's reason, if it refused the pin.
	pinRefusal string
	pinTries   int
	// demands are what refused updates have taught.
	demands demands
	// last is the previous attempt's observation, and moved says that the workspace accepted a step in this one.
	last  *observe.Observation
	moved bool
}

// Provision prepares the wait. It makes no request.
func (s *Session) Provision(desired DesiredCluster) *Provisioner {
	p := &Provisioner{desired: desired, life: newClusterLife(desired), session: s, command: command{session: s}}
	if desired.ID == "" {
		p.creation = newCreation(s, *desired.Spec)
	}
	return p
}

// ClusterID is empty while no cluster is known to exist.
func (p *Provisioner) ClusterID() string { return p.desired.ID }

// PinRefused says that the workspace would not pin the cluster.
func (p *Provisioner) PinRefused() bool { return p.pinRefusal != "" }

// heldBack stands for a create, start or update that was not sent, since nothing would follow it up.
var heldBack = &observe.Observation{State: "no time is left for the next step", Evidence: observe.Evidence{Preliminary: true}}

// Advance is the observe.Probe. It takes as many steps as it can on one read of the cluster.
func (p *Provisioner) Advance(ctx context.Context) observe.Observation {
	p.moved = false
	latest := p.takeSteps(ctx)
	if latest == heldBack && p.last != nil && p.last.Verdict != wait.Ready {
		latest = p.last
	}
	p.last = latest
	seen := *latest
	seen.Progress = seen.Progress || p.moved
	return seen
}

func (p *Provisioner) takeSteps(ctx context.Context) *observe.Observation {
	var problem *observe.Observation
	if p.desired.ID == "" {
		if p.desired.ID, problem = p.creation.attempt(ctx); problem != nil {
			return problem
		}
		p.moved = true
	}
	p.command.clusterID = p.desired.ID

	current, problem := p.read(ctx)
	for problem == nil {
		life, step, seen := p.life.next(current, p.desired.States)
		p.life = life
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
			p.life, p.moved = p.life.done(step, current), true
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
			Detail: message.Format("Databricks purges %s once it has been stopped for 30 days, "+
				"and the next apply then needs a new one. Only a workspace admin can pin, and only 100 clusters. "+
				"Set pinned = false to accept that. The workspace said: %s", p.desired.ID, p.pinRefusal)})
	}
	return append(warnings, p.command.close(ctx))
}

func (p *Provisioner) read(ctx context.Context) (cluster, *observe.Observation) {
	current, got := p.session.getCluster(ctx, p.desired.ID)
	switch {
	case got.ok():
		p.found = true
		return current, nil
	case !got.clusterGone():
	case p.creation != nil && !p.found:
		got.Verdict, got.Hint = wait.Pending, "The new cluster has not shown up yet."
	case p.desired.Spec == nil:
		got.Verdict = wait.Failed
		got.Hint = message.Format("The cluster %s is gone. Point existing_cluster_id at a live cluster, "+
			"or remove it so that this resource makes one.", p.desired.ID)
	default:
		got.Verdict, got.Hint = wait.Failed, "The cluster was deleted during the wait. Apply again to get a new one."
	}
	return current, got.inStep("read")
}

func (p *Provisioner) unpin(ctx context.Context) (accepted bool, problem *observe.Observation) {
	if got := p.session.do(ctx, clusterAction("unpin", p.desired.ID), nil); !got.ok() {
		return false, got.inStep("unpin")
	}
	return true, nil
}

func (p *Provisioner) pin(ctx context.Context) (settled bool, problem *observe.Observation) {
	got := p.session.do(ctx, clusterAction("pin", p.desired.ID), nil)
	if got.ok() {
		return true, nil
	}
	if !got.pinRefused() {
		return false, got.inStep("pin")
	}
	// A new admin's rights, like a new workspace, can be refused for a moment. The limit on pins does not clear so.
	if p.pinTries++; p.pinTries < maxPinTries && !got.errorMatches(pinLimit) && !wait.AtDeadline(ctx) {
		return false, &observe.Observation{State: "pin: " + got.State, Detail: got.Detail, Evidence: observe.Evidence{Preliminary: true}}
	}
	if already, _ := p.session.isPinned(ctx, p.desired.ID); !already {
		p.pinRefusal = got.StateAndDetail()
	}
	return true, nil
}

// maxPinTries is small, since a caller who is no admin waits through them all.
const maxPinTries = 4

var pinLimit = anyOf("pinned")

func (a response) pinRefused() bool {
	refusal := a.reply.Status == http.StatusForbidden || a.reply.Status == http.StatusBadRequest
	return (refusal && a.Verdict != wait.Pending && a.cause != badCredentials && !a.clusterGone()) || (a.reply.Status/100 == 4 && a.errorMatches(pinLimit))
}

// update changes only our fields: clusters/edit would drop all the others.
func (p *Provisioner) update(ctx context.Context, current cluster) (accepted bool, problem *observe.Observation) {
	want := p.desired.Spec.wantedOf(current, p.desired.Former)
	if want.demands = p.demands; want.demands.encryption && want.defaultNode {
		want.NodeType = ""
	}
	if !sameMode(want.AccessMode, current.AccessMode) || want.SingleUser != current.SingleUser || want.Pool != current.Pool || want.NodeType != current.NodeType {
		if problem := p.session.fillDefaults(ctx, &want); problem != nil {
			return false, problem
		}
	}
	changes, mask := want.changesFrom(current.clusterSettings)
	if len(mask) == 0 {
		return true, nil
	}
	if current.State != running && current.State != terminated && current.State != errored {
		return false, &observe.Observation{State: "update: the cluster is " + current.State, Evidence: observe.Evidence{Preliminary: true}}
	}
	if wait.AtDeadline(ctx) {
		return false, heldBack
	}

	got := p.session.do(ctx, post(clustersAPI+"/update", struct {
		clusterRef
		Mask     string          `json:"update_mask"`
		Settings clusterSettings `json:"cluster"`
	}{clusterRef{p.desired.ID}, strings.Join(mask, ","), changes}).expecting(acknowledgment), nil)
	if got.writeOutcome() != probe.NotWritten {
		p.life = p.life.restarting(current)
	}
	got = want.learnFrom(got)
	p.demands = want.demands
	if accepted = got.ok(); accepted {
		got = got.pending("changed "+strings.Join(mask, ", "), "")
	}
	return accepted, got.inStep("update")
}

func (p *Provisioner) start(ctx context.Context) (accepted bool, problem *observe.Observation) {
	p.command.reset(ctx)
	if wait.AtDeadline(ctx) {
		return false, heldBack
	}
	got := p.session.do(ctx, clusterAction("start", p.desired.ID), nil)
	if !got.ok() && !got.errorMatches(unexpectedState) { // Someone else may have started it.
		return false, got.inStep("start")
	}
	return true, new(stillStarting)
}
