package aws

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"terraform-provider-readiness/internal/wait"
)

const terminateBatch = 100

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
	// newcomer shows that something still launches machines here.
	newcomer string
}

// ListAndTerminate is Drain.Instances, and also terminates the instances that its guards allow.
func (t *Terminator) ListAndTerminate(ctx context.Context) wait.Observation {
	left, problem := t.Drain.list(ctx)
	if problem != nil {
		return *problem
	}
	seen := judgeInstances(left)
	if note := t.terminate(ctx, left); note != "" {
		seen.Items = append(seen.Items, "terminate: "+note)
	}
	return seen
}

// terminate returns why it left instances running, if that is worth telling.
func (t *Terminator) terminate(ctx context.Context, left []instance) (note string) {
	t.noteNewcomers(left)
	switch {
	case len(left) == 0:
		return ""
	case t.newcomer != "":
		return fmt.Sprintf("stopped, since %s was launched after the destroy began", t.newcomer)
	case time.Since(t.Began) < t.After:
		return fmt.Sprintf("not before %s have passed", t.After)
	}

	var ids []string
	spared := 0
	for _, found := range left {
		if !t.owns(found, t.Drain.network) {
			spared++
		} else if found.state != types.InstanceStateNameShuttingDown {
			ids = append(ids, found.id)
		}
	}
	for batch := range slices.Chunk(ids, terminateBatch) {
		if err := t.CheckTerminable(ctx); err != nil {
			return "held back, since " + err.Error()
		}
		_, problem := t.Drain.api.terminate(ctx, &ec2.TerminateInstancesInput{InstanceIds: batch})
		if problem == nil || problem.Evidence.Status/100 != http.StatusBadRequest/100 {
			t.record(batch)
		}
		if problem != nil {
			return problem.State + ": " + problem.Detail
		}
	}
	if spared > 0 {
		return fmt.Sprintf("%d left alone, for lack of its tags", spared)
	}
	return ""
}

// noteNewcomers goes by ids as well as by launch times, so that a wrong clock cannot hide one.
func (t *Terminator) noteNewcomers(left []instance) {
	if t.known == nil {
		t.known = map[string]bool{}
		for _, found := range left {
			t.known[found.id] = false
		}
	}
	for _, found := range left {
		if _, known := t.known[found.id]; !known || found.launched.After(t.Began) {
			t.newcomer = found.id
		}
	}
}

// owns does not rely on EC2 having applied our filters.
func (t *Terminator) owns(found instance, network Network) bool {
	for key, value := range t.Tags {
		if value == "" || found.tags[key] != value {
			return false
		}
	}
	return len(t.Tags) > 0 && found.tags["Vendor"] == "Databricks" && slices.Contains(network.Subnets, found.subnet) && !found.launched.IsZero()
}

func (t *Terminator) record(ids []string) {
	for _, id := range ids {
		if !t.known[id] {
			t.known[id], t.Terminated = true, append(t.Terminated, id)
		}
	}
}
