package wait

import "time"

// Pending replies that last this long are an outage of their own, and end a run of doubtful ones.
const pendingLimit = time.Minute

// doubt is the grace clock of one check. Its times count from the start of the wait.
// It runs out when one reply has lasted for its own grace, or the whole run for the longest grace in it.
type doubt struct {
	running   bool
	run       period
	permanent bool // some reply of the run was

	// reply is the period of the latest doubtful state, and interrupted says that pending replies came within it.
	reply       period
	state       string
	interrupted bool

	pending      bool
	pendingSince time.Duration
}

type period struct{ since, grace time.Duration }

func (p period) end() time.Duration { return p.since + p.grace }

func (d *doubt) add(seen Observation, at time.Duration) {
	if d.endedBy(seen, at) {
		*d = doubt{}
	}
	switch {
	case seen.Verdict == Doubtful:
		if !d.running {
			d.run.since = at
		}
		if !d.running || seen.State != d.state {
			d.state, d.reply.since, d.interrupted = seen.State, at, false
		}
		d.running, d.pending, d.permanent = true, false, d.permanent || seen.Permanent
		d.reply.grace, d.run.grace = seen.Grace, max(d.run.grace, seen.Grace)
	case d.running && !d.pending:
		d.pending, d.pendingSince, d.interrupted = true, at, true
	}
}

func (d *doubt) endedBy(seen Observation, at time.Duration) bool {
	if d.pending && at-d.pendingSince >= pendingLimit {
		return true
	}
	switch seen.Verdict {
	case Pending:
		return seen.Progress
	case Doubtful:
		// A reply that a rule made doubtful must use up that rule's grace, even if it claims progress each time.
		return seen.Progress && seen.State != d.state
	default:
		return true
	}
}

// first is the period that runs out first.
func (d *doubt) first() period {
	if d.run.end() < d.reply.end() {
		return d.run
	}
	return d.reply
}

// unchanged says whether that period has seen one reply only.
func (d *doubt) unchanged() bool { return d.first() == d.reply && !d.interrupted }
