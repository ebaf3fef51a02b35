package aws

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

const terminateBatch = 100

// Reaper terminates the instances that will never go by themselves. Each of its guards is enough to stop it.
type Reaper struct {
	// Began is when the delete did.
	Began time.Time
	After time.Duration
	// Tags must all be on an instance, exactly.
	Tags map[string]string
	// Objection asks the workspace, and is empty only if an admin sees no live compute there.
	Objection func(context.Context) string

	// Terminated lists the instances that EC2 was, or may have been, told to terminate.
	Terminated []string

	// known holds the instances of the first whole list, and whether each is in Terminated.
	known map[string]bool
	// newcomer shows that something still launches machines here.
	newcomer string
}

// reap returns why it did nothing, if that is worth telling.
func (r *Reaper) reap(ctx context.Context, d *Drain, left []instance) (note string) {
	r.noteNewcomers(left)
	switch {
	case len(left) == 0:
		return ""
	case r.newcomer != "":
		return fmt.Sprintf("stopped, since %s was launched after the destroy began", r.newcomer)
	case time.Since(r.Began) < r.After:
		return fmt.Sprintf("not before %s have passed", r.After)
	}

	var doomed []string
	spared := 0
	for _, found := range left {
		if !r.owns(found, d.network) {
			spared++
		} else if found.state != types.InstanceStateNameShuttingDown {
			doomed = append(doomed, found.id)
		}
	}
	for batch := range slices.Chunk(doomed, terminateBatch) {
		if objection := r.Objection(ctx); objection != "" {
			return "held back, since " + objection
		}
		_, problem := d.api.terminate(ctx, &ec2.TerminateInstancesInput{InstanceIds: batch})
		if problem == nil || problem.Evidence.Status/100 != http.StatusBadRequest/100 {
			r.record(batch)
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
func (r *Reaper) noteNewcomers(left []instance) {
	if r.known == nil {
		r.known = map[string]bool{}
		for _, found := range left {
			r.known[found.id] = false
		}
	}
	for _, found := range left {
		if _, known := r.known[found.id]; !known || found.launched.After(r.Began) {
			r.newcomer = found.id
		}
	}
}

// owns does not rely on EC2 having applied our filters.
func (r *Reaper) owns(found instance, network Network) bool {
	for key, value := range r.Tags {
		if value == "" || found.tags[key] != value {
			return false
		}
	}
	return len(r.Tags) > 0 && found.tags["Vendor"] == "Databricks" && slices.Contains(network.Subnets, found.subnet) && !found.launched.IsZero()
}

func (r *Reaper) record(ids []string) {
	for _, id := range ids {
		if !r.known[id] {
			r.known[id], r.Terminated = true, append(r.Terminated, id)
		}
	}
}
