package aws

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"terraform-provider-readiness/wait"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

const (
	terminateBatch = 100
	// An instance that EC2 refused is tried again this much later, in case its protection has been lifted.
	refusalPause = 30 * time.Second
	// protectedCode fails a call that may still have terminated the instances in other zones.
	protectedCode = "OperationNotPermitted"
)

type refusal struct {
	at     time.Time
	reason string
}

// Terminator terminates the instances that will never go by themselves. Each of its guards is enough to stop it.
type Terminator struct {
	Drain *Drain
	// Began is when the delete did.
	Began time.Time
	After time.Duration
	// Tags must all be on an instance, exactly.
	Tags map[string]string
	// CheckTerminable asks the workspace, and returns nil only if an admin sees no live compute there.
	CheckTerminable func(context.Context) error

	// Terminated lists the instances that EC2 was, or may have been, told to terminate.
	Terminated []string

	// known holds the instances of the first whole list, and whether each is in Terminated.
	known map[string]bool
	// newInstance shows that something still launches machines here.
	newInstance string
	// unconfirmed holds the instances of a partly refused call, until it is known whether they were terminated.
	unconfirmed []string
	refused     map[string]refusal
}

// ListAndTerminate is Drain.Instances, and also terminates the instances that its guards allow.
func (t *Terminator) ListAndTerminate(ctx context.Context) wait.Observation {
	left, problem := t.Drain.list(ctx)
	if problem != nil {
		return *problem
	}
	t.recordGone(left)
	seen := judgeInstances(left)
	if note := t.terminate(ctx, left); note != "" {
		seen.Items = append(seen.Items, "terminate: "+note)
	}
	return seen
}

// terminate returns why it left instances running, if that is worth telling.
func (t *Terminator) terminate(ctx context.Context, left []instance) (note string) {
	t.noteNewInstances(left)
	switch {
	case len(left) == 0:
		return ""
	case t.newInstance != "":
		return fmt.Sprintf("stopped, since %s was launched after the destroy began", t.newInstance)
	case time.Since(t.Began) < t.After:
		return fmt.Sprintf("not before %s have passed", t.After)
	}

	var ids, notes []string
	untagged := 0
	for _, found := range left {
		if !t.Drain.owns(found, t.Tags) {
			untagged++
		} else if found.state != types.InstanceStateNameShuttingDown && time.Since(t.refused[found.id].at) >= refusalPause {
			ids = append(ids, found.id)
		}
	}
	for batch := range slices.Chunk(ids, terminateBatch) {
		if err := t.CheckTerminable(ctx); err != nil {
			return "held back, since " + err.Error()
		}
		if problem := t.send(ctx, batch); problem != nil {
			return problem.StateAndDetail()
		}
	}
	refused := slices.DeleteFunc(slices.Clone(left), func(found instance) bool { return t.refused[found.id].at.IsZero() })
	if len(refused) > 0 {
		notes = append(notes, fmt.Sprintf("%d refused, such as %s with %s", len(refused), refused[0].id,
			t.refused[refused[0].id].reason))
	}
	if untagged > 0 {
		notes = append(notes, fmt.Sprintf("%d left alone, for lack of its tags", untagged))
	}
	return strings.Join(notes, "; ")
}

// send halves a batch that EC2 may have refused for one instance, until that one stands alone. It returns any other problem.
func (t *Terminator) send(ctx context.Context, ids []string) *wait.Observation {
	_, problem := t.Drain.api.terminate(ctx, &ec2.TerminateInstancesInput{InstanceIds: ids})
	if problem == nil || problem.Evidence.Status/100 != http.StatusBadRequest/100 {
		t.record(ids...)
		return problem
	}
	code := problem.Evidence.Code
	switch {
	case code != protectedCode && !deniedCode.MatchString(code) && !missingCode.MatchString(code):
		return problem
	case len(ids) == 1:
		t.refused[ids[0]] = refusal{time.Now(), problem.StateAndDetail()}
		t.unconfirmed = slices.DeleteFunc(t.unconfirmed, func(id string) bool { return id == ids[0] })
		return nil
	case code == protectedCode:
		t.unconfirmed = append(t.unconfirmed, ids...)
	}
	if problem := t.send(ctx, ids[:len(ids)/2]); problem != nil {
		return problem
	}
	return t.send(ctx, ids[len(ids)/2:])
}

// Settle completes Terminated when the wait ended just after a partly refused call.
// With no answer, it lists all that may be gone.
func (t *Terminator) Settle(ctx context.Context) {
	if !slices.ContainsFunc(t.unconfirmed, func(id string) bool { return !t.known[id] }) {
		return
	}
	if left, problem := t.Drain.list(ctx); problem == nil {
		t.recordGone(left)
	} else {
		t.record(t.unconfirmed...)
	}
}

func (t *Terminator) recordGone(left []instance) {
	alive := map[string]bool{}
	for _, found := range left {
		alive[found.id] = found.state != types.InstanceStateNameShuttingDown
	}
	for _, id := range t.unconfirmed {
		if !alive[id] {
			t.record(id)
		}
	}
	t.unconfirmed = slices.DeleteFunc(t.unconfirmed, func(id string) bool { return t.known[id] })
}

// noteNewInstances goes by ids as well as by launch times, so that a wrong clock cannot hide one.
func (t *Terminator) noteNewInstances(left []instance) {
	if t.known == nil {
		t.known, t.refused = map[string]bool{}, map[string]refusal{}
		for _, found := range left {
			t.known[found.id] = false
		}
	}
	for _, found := range left {
		if _, known := t.known[found.id]; !known || found.launched.After(t.Began) {
			t.newInstance = found.id
		}
	}
}

// owns does not rely on EC2 having applied our filters.
func (d *Drain) owns(found instance, tags map[string]string) bool {
	for key, value := range tags {
		if value == "" || found.tags[key] != value {
			return false
		}
	}
	return len(tags) > 0 && found.tags["Vendor"] == "Databricks" && slices.Contains(d.network.Subnets, found.subnet) &&
		!found.launched.IsZero()
}

func (t *Terminator) record(ids ...string) {
	for _, id := range ids {
		delete(t.refused, id)
		if !t.known[id] {
			t.known[id], t.Terminated = true, append(t.Terminated, id)
		}
	}
}
