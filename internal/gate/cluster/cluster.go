// Package cluster is the resource that keeps a working cluster for DBFS mounts.
package cluster

import (
	"cmp"
	"context"
	"reflect"
	"regexp"
	"slices"
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	dbcluster "terraform-provider-readiness/internal/service/databricks/cluster"
)

var (
	clusterID  = config.StringResult("cluster_id", "For the mounts' `cluster_id`.")
	pinRefused = config.BoolResult("pin_refused", "The workspace refused the pin. "+
		"It is tried again with the next change, or when a refresh finds that the caller is an admin and a pin is free.")
	pinGivenUp = config.BoolResult("pin_given_up",
		"The pin was refused again after a refresh had found it possible, so only the next change tries it.")
	drift = config.StringsResult("drift", "What the last refresh found wrong: the names of arguments that the "+
		"cluster no longer matches, or `failed_start`. The next apply fixes it.")
)

// Definition is readiness_mount_cluster.
var Definition = &gate.Definition{
	Name: "mount_cluster", NotReady: "Mount cluster not ready", NotDestroyed: "Mount cluster not deleted",
	Timeout: 30 * time.Minute, NoTrial: true,
	Description: "A small pinned cluster for `databricks_mount` that has really run a command, and that comes back if " +
		"it is deleted. Changes are made in place and keep `cluster_id`; only another workspace or another cluster " +
		"replaces it. Refresh only reads. Destroy deletes the cluster, unless `existing_cluster_id` is set.",
	Outputs: []config.Output{clusterID.Output, pinRefused.Output, pinGivenUp.Output, drift.Output},
	New:     func() gate.Spec { return &spec{} },
}

const checkName = "cluster"

func (*spec) CheckNames() []string { return []string{checkName} }

func (s *spec) Targets() []string { return []string{s.workspace.Host.Get().String()} }

func (*spec) MustRun() bool { return true }

func (s *spec) Lifecycle() gate.Lifecycle {
	if s.existing.IsKnown() {
		return gate.WaitsOnCreate
	}
	return gate.OwnsTarget
}

func (s *spec) PlanTimeResults(prior *gate.Config) config.Results {
	results, id := config.Results{}, s.existing.Get()
	drift.Set(results, nil)
	if prior != nil {
		id = cmp.Or(clusterID.Get(prior.Results), id)
	}
	// An id that is merely unknown would unmount and remount every mount.
	if id != "" {
		clusterID.Set(results, id)
	}
	return results
}

var secretKey = regexp.MustCompile(`(?i)secret|key|password|token|credential|sas`)

func (s *spec) connect(env *gate.Environment) (*databricks.Session, error) {
	for key, value := range s.owned.sparkConf.Values() {
		// Masking every "true" would make the messages unreadable.
		if len(value) >= 8 || secretKey.MatchString(key) {
			env.Secrets.Add(value)
		}
	}
	return env.Databricks(s.workspace.Target())
}

// onlyPinChanged says that the update needs only a pin or an unpin, so a stopped cluster need not be started.
func (s *spec) onlyPinChanged(prior *gate.Config) bool {
	before, lost := prior.Spec.(*spec), drift.Get(prior.Results)
	was, now := before.desired(), s.desired()
	was.Pin = now.Pin
	return reflect.DeepEqual(was, now) &&
		!slices.ContainsFunc(lost, func(name string) bool { return name != dbcluster.PinDrift }) &&
		(len(lost) > 0 || !reflect.DeepEqual(before.pinned.Pointer(), s.pinned.Pointer()))
}

// retriesPin says that a refresh asked for another try at a refused pin.
func retriesPin(prior *gate.Config) bool {
	return prior != nil && pinRefused.Get(prior.Results) &&
		(pinGivenUp.Get(prior.Results) || slices.Contains(drift.Get(prior.Results), dbcluster.PinDrift))
}

func (s *spec) target(id string) string {
	return cmp.Or(id, "a new cluster") + " in " + s.workspace.Host.Get().String()
}

func (s *spec) Prepare(request gate.Request) (gate.Job, error) {
	if err := s.checkSameCluster(request.Prior); err != nil {
		return gate.Job{}, err
	}
	session, err := s.connect(request.Env)
	if err != nil {
		return gate.Job{}, err
	}
	desired := s.desired()
	if prior := request.Prior; prior != nil {
		desired.ID, desired.PinOnly = clusterID.Get(prior.Results), s.onlyPinChanged(prior)
		if before := prior.Spec.(*spec).desired(); desired.Spec != nil {
			desired.Former, desired.Unpin = *before.Spec, before.Pin && !desired.Pin && !pinRefused.Get(prior.Results)
		}
	}
	provisioner := dbcluster.NewProvisioner(session, desired)

	return gate.Job{Warnings: []message.Warning{session.Withheld},
		Checks: []observe.Check{{Name: checkName, Target: s.target(desired.ID), Probe: provisioner.Advance}},
		Finish: func(ctx context.Context, opened bool) gate.Completion {
			result := gate.Completion{Warnings: provisioner.Cleanup(ctx), Results: config.Results{}}
			id := provisioner.ClusterID()
			gate.ID.Set(result.Results, id)
			clusterID.Set(result.Results, id)
			pinRefused.Set(result.Results, provisioner.PinRefused())
			pinGivenUp.Set(result.Results, provisioner.PinRefused() && retriesPin(request.Prior))
			if result.Created = !opened && desired.ID == "" && id != ""; result.Created {
				gate.ReadyAt.Set(result.Results, "")
				result.Advice = message.Format("The cluster %s is in state as tainted. "+
					"The next apply replaces it, and a destroy deletes it.", id)
			} else if request.Prior != nil {
				result.Advice = forgetAdvice(id)
			}
			return result
		}}, nil
}

func (s *spec) PrepareDestroy(request gate.Request) (gate.Job, error) {
	id := clusterID.Get(request.Prior.Results)
	if isForgotten(id) {
		return gate.Job{NoWait: true, Warnings: []message.Warning{forgottenWarning(id)}}, nil
	}
	session, err := s.connect(request.Env)
	if err != nil {
		return gate.Job{}, err
	}
	deletion := dbcluster.NewDeletion(session, id, wasCutShort(request.Prior))
	return gate.Job{Checks: []observe.Check{{Name: checkName, Target: s.target(id), Probe: deletion.Advance}},
		Finish: func(ctx context.Context, opened bool) gate.Completion {
			if opened {
				return gate.Completion{Warnings: deletion.Cleanup(ctx)}
			}
			return gate.Completion{Advice: "A second destroy resumes. " + forgetAdvice(id)}
		}}, nil
}
