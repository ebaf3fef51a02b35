package cluster

import (
	"slices"

	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// clusterStep is what a provisioner does next to a cluster that it has just read.
type clusterStep int

const (
	// reportState makes no request: the observation is the attempt's result.
	reportState clusterStep = iota
	unpinCluster
	pinCluster
	updateCluster
	startCluster
	testCluster
)

// The API can repeat the previous termination for a few reads after a start.
const maxStaleReads = 5

// The API can go on saying RUNNING after an update. After this many reads, we assume that it needed no restart.
const maxReadsBeforeRestart = 12

// lifecycle is how far a cluster has come in one wait. Its methods are pure.
type lifecycle struct {
	needsUnpin, needsPin, needsUpdate bool
	// pinOnly leaves a stopped cluster stopped.
	pinOnly bool
	// starting says that a start is under way, so that TERMINATED means that it failed.
	starting     bool
	failedStarts int
	// beforeStart is the cluster as read before the start. Up to staleReads later reads may still show it.
	beforeStart details
	staleReads  int
	// updatedRun is the run that an update ends, which oldRunReads more reads may still show.
	updatedRun  clusterRun
	oldRunReads int
}

func newLifecycle(desired Desired) lifecycle {
	isNew := desired.ID == ""
	return lifecycle{needsUnpin: desired.Unpin, needsPin: desired.Pin, needsUpdate: !isNew && desired.Spec != nil &&
		!desired.PinOnly,
		pinOnly: desired.PinOnly, starting: isNew}
}

var clusterStates = observe.Override(observe.NewStates([]string{running}, []string{errored}), wait.States{
	"pending": wait.Pending, "restarting": wait.Pending, "resizing": wait.Pending, "terminating": wait.Pending,
	"unknown": wait.Pending,
})

var stillStarting = wait.Observation{State: "starting", Evidence: wait.Evidence{Preliminary: true}}

// next chooses the step for what was read. The observation goes with reportState.
func (l lifecycle) next(current details, overrides wait.States) (lifecycle, clusterStep, wait.Observation) {
	switch {
	case l.needsUnpin:
		return l, unpinCluster, wait.Observation{}
	case l.needsPin:
		return l, pinCluster, wait.Observation{}
	case l.needsUpdate:
		return l, updateCluster, wait.Observation{}
	case l.pinOnly:
		return l, reportState, wait.Observation{Verdict: wait.Ready}
	case l.oldRunReads > 0 && current.State == running && current.clusterRun == l.updatedRun:
		l.oldRunReads--
		return l, reportState, wait.Observation{State: "waiting for the restart",
			Evidence: wait.Evidence{Preliminary: true}}
	}

	l.oldRunReads = 0
	if current.State == terminated {
		return l.nextWhenTerminated(current, overrides)
	}

	l.staleReads = 0
	l.starting = l.starting || current.State != terminating // which may be the end of an earlier run
	seen := jsonpath.Judge(observe.Override(clusterStates, overrides), "the cluster", current.State)
	if seen.Verdict == wait.Ready {
		return l, testCluster, wait.Observation{}
	}
	seen.Progress = seen.Verdict == wait.Pending &&
		slices.Contains([]string{"PENDING", "RESTARTING", "RESIZING", terminating}, current.State)
	seen.Detail, seen.Evidence = current.StateMessage, wait.Evidence{Text: current.StateMessage, Preliminary: true}
	return l, reportState, seen
}

func (l lifecycle) nextWhenTerminated(current details, overrides wait.States) (lifecycle, clusterStep, wait.Observation) {
	verdict, overridden := overrides[observe.Word(terminated)]
	switch {
	case l.staleReads > 0 && current.EndTime == l.beforeStart.EndTime &&
		current.Termination.Code == l.beforeStart.Termination.Code:
		l.staleReads--
		return l, reportState, stillStarting
	case l.starting:
		l.starting = false
		l.failedStarts++
		return l, reportState, judgeStop(current, l.failedStarts, overrides)
	case overridden && verdict != wait.Pending:
		return l, reportState, judgeStop(current, 0, overrides)
	}
	return l, startCluster, wait.Observation{}
}

// restarting records an update that may have reached the cluster, which restarts it if it is running.
func (l lifecycle) restarting(current details) lifecycle {
	if current.State == running {
		l.starting, l.updatedRun, l.oldRunReads = true, current.clusterRun, maxReadsBeforeRestart
	}
	return l
}

// done records a step that the workspace accepted.
func (l lifecycle) done(step clusterStep, current details) lifecycle {
	switch step {
	case unpinCluster:
		l.needsUnpin = false
	case pinCluster:
		l.needsPin = false
	case updateCluster:
		l.needsUpdate = false
	case startCluster:
		l.starting, l.beforeStart, l.staleReads = true, current, maxStaleReads
	case reportState, testCluster:
	}
	return l
}
