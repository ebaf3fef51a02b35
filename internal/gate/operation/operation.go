// Package operation is the gate that waits for an ARM resource or operation.
package operation

import (
	"cmp"
	"context"
	"reflect"
	"strings"
	"time"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/jsonpath"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	azureop "terraform-provider-readiness/internal/service/azure/operation"
	"terraform-provider-readiness/wait"
)

var (
	stateResult  = config.StringResult("state", "The word that ended the wait, if there was one.")
	outputResult = config.StringMapResult("output",
		"What `export` names: text as it is, other values as JSON. It is not hidden, so export no secret.")
)

// Definition is readiness_lro_wait.
var Definition = &gate.Definition{
	Name: "lro_wait", NotReady: "Azure operation not done", Timeout: time.Hour,
	StableForNote: ", or to `" + config.FormatDuration(azureop.ReplicaWindow) + "` once the wait has seen the resource appear or disappear",
	NotDestroyed:  "Azure resource not ready for the destroy", HasWhen: true,
	Description: "Watches an ARM resource or operation until it is ready, exists or is gone, with your own " +
		"terminal states. With `start`, " +
		"it sends the request itself: on create, and again only when `start`, the id or URL, or `triggers` changes. " +
		"Plan, refresh and a change of timing send no request, and nor does destroy unless `when` says so.",
	Outputs:   []config.Output{stateResult.Output, outputResult.Output},
	HasAction: true,
	Subcommand: &gate.Subcommand{Use: "operation", Short: "Wait until an Azure resource or operation is done",
		Example: `--resource-id "$ID" --api-version 2023-11-01`},
	New: func() gate.Spec { return &spec{} },
}

const checkName = "operation"

func (*spec) CheckNames() []string { return []string{checkName} }

func (s *spec) Targets() []string {
	return []string{cmp.Or(s.id.Get().String(), httpcall.WithoutQuery(s.url.Get()))}
}

func (s *spec) MustRun() bool { return !s.start.IsNull() || !s.export.IsEmpty() }

func (s *spec) wait() azureop.Wait {
	return azureop.Wait{
		ID: s.id.Get(), URL: s.url.Get(), APIVersion: s.apiVersion.Get(), Scope: s.scope.Get(), Anonymous: s.anonymous.Get(),
		Header: s.headers.Header(), Start: s.start.request(), Until: s.until.Or(azureop.UntilReady), Preset: s.preset.Get(),
		StatePath: s.statePath.Get(), ErrorPath: s.errorPath.Get(), States: s.states.Table(), Export: s.export.Values(),
	}
}

// alreadySent says that an earlier apply sent this very request. Another spelling of it is no reason to repeat it.
func (s *spec) alreadySent(prior *gate.Config) bool {
	if !s.start.IsKnown() || prior == nil {
		return false
	}
	if prior.JustMoved() {
		return true // Whatever the sleep was waiting on has been started already.
	}
	if s.id.IsUnknown() || s.url.IsUnknown() || s.start.method.IsUnknown() || s.start.body.IsUnknown() {
		return false
	}
	before := prior.Spec.(*spec)
	return before.start.IsKnown() && before.start.method.Get() == s.start.method.Get() &&
		strings.EqualFold(before.id.Get().String(), s.id.Get().String()) &&
		reflect.DeepEqual(before.url.Get(), s.url.Get()) &&
		sameJSON(before.start.body.Get(), s.start.body.Get())
}

func sameJSON(a, b []byte) bool {
	left, _ := jsonpath.Decode(a) // Both are valid, or absent.
	right, _ := jsonpath.Decode(b)
	return reflect.DeepEqual(left, right)
}

// nothingToPoll is true after a POST or DELETE, whose polling address is not kept.
func (s *spec) nothingToPoll(prior *gate.Config) bool {
	return s.alreadySent(prior) && !s.start.request().LeavesResource()
}

func (s *spec) PlanChange(usual gate.Change, prior *gate.Config) gate.Change {
	usual.Waits = usual.Waits && !s.nothingToPoll(prior)
	return usual
}

func (s *spec) Prepare(request gate.Request) (gate.Job, error) {
	credential, err := request.Env.Azure()
	if err != nil {
		return gate.Job{}, err
	}
	request.Env.Secrets.AddBody(string(s.start.secretBody.Get()))
	request.Env.Secrets.AddPlainBody(s.start.body.Get())
	wanted := s.wait()
	wanted.Sent, wanted.TearsDown = s.alreadySent(request.Prior), request.Operation == gate.Delete
	wanted.Overrule = func(seen wait.Observation) wait.Observation { return request.Rules.Apply(checkName, seen) }
	poller, err := azureop.Follow(credential.Client, wanted)
	if err != nil {
		return gate.Job{}, err
	}

	return gate.Job{
		NoWait: s.nothingToPoll(request.Prior),
		Checks: []observe.Check{{Name: checkName, Target: s.Targets()[0], Probe: poller.Advance, AppliesRules: true,
			Indirect: s.preset.Get().ListsLocks}},
		Finish: func(context.Context, bool) gate.Completion {
			result, progress := gate.Completion{Results: config.Results{}}, poller.Progress()
			stateResult.Set(result.Results, progress.State)
			outputResult.Set(result.Results, progress.Output)
			if progress.Accepted {
				result.Advice = message.Format("Another try sends the %s again.", wanted.Start.Method)
			}
			if progress.MayBeRunning {
				result.Advice = "The operation may still be running in Azure. " + result.Advice
			}
			return result
		},
	}, nil
}

func (s *spec) PlanTimeResults(*gate.Config) config.Results {
	results := config.Results{}
	if s.export.IsEmpty() {
		outputResult.Set(results, nil)
	}
	return results
}
