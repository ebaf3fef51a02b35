package checks

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// runnable is the reply about something that starts and stops.
type runnable interface {
	// key is the name or id by which it is asked for.
	key() string
	judge() wait.Observation
}

// running is the probe that reads one member of a collection. keyField is the field in which the reply repeats the key.
func running[T runnable](w Workspace, collection, keyField, key string) wait.Probe {
	read := databricks.Get(collection+"/"+url.PathEscape(key), nil).Expecting(databricks.ObjectWith(keyField))
	return func(ctx context.Context) wait.Observation {
		var reply T
		got := w.Do(ctx, read, &reply)
		switch {
		case !got.OK():
			return got.Observation
		case !strings.EqualFold(reply.key(), key):
			return got.Reply.UnexpectedBody()
		}
		return got.Reply.WithVerdict(reply.judge())
	}
}

// stateTable gives each word of one of the API's enums its verdict.
type stateTable map[string]wait.Observation

// judge keeps the service's own text out of State, which must not change while the cause is the same.
func (t stateTable) judge(subject, word, reason string) wait.Observation {
	seen, known := t[word]
	switch {
	case known:
		seen.State, seen.Detail = subject+" is "+word, reason
	case word == "":
		seen.State, seen.Detail = subject+" has no state yet", reason
	default:
		seen.State, seen.Detail = subject+" has an unknown state", joinReasons(fmt.Sprintf("%q", word), reason)
		seen.Hint = "The gate does not know this state, so it keeps waiting. Please report that, with a trace."
	}
	return seen
}

var (
	passes     = wait.Observation{Verdict: wait.Ready}
	inProgress = wait.Observation{Progress: true}
)

func doubtful(grace time.Duration, hint message.Text) (seen wait.Observation) {
	seen.Doubt(grace, hint)
	return seen
}

// stopped is doubtful, since something else may be about to start it.
func stopped(why message.Text) wait.Observation {
	return doubtful(observe.DefaultGrace, why+" The gate never starts anything, since that costs money. Start it before the gate.")
}

func joinReasons(reasons ...string) string {
	return strings.Join(slices.Compact(slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" })), "; ")
}

// firstMiss is the first observation that does not pass, or else the last.
func firstMiss(all ...wait.Observation) wait.Observation {
	for _, seen := range all {
		if seen.Verdict != wait.Ready {
			return seen
		}
	}
	return all[len(all)-1]
}
