package checks

import (
	"cmp"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// App is the probe that passes when the app runs its latest deployment.
func (w Workspace) App(name string) wait.Probe {
	return running[app](w, "/api/2.0/apps", "name", name)
}

type app struct {
	Name    string
	Compute appStatus      `json:"compute_status"`
	App     appStatus      `json:"app_status"`
	Active  *appDeployment `json:"active_deployment"`
	Pending *appDeployment `json:"pending_deployment"`
}

type appStatus struct{ State, Message string }

type appDeployment struct{ Status appStatus }

// No state fails the gate at once, since a new deployment under the same name may be about to replace a failed one.
var (
	appStopped       = stopped("The app's compute was stopped, or was created with no_compute.")
	appComputeStates = stateTable{
		"ACTIVE": passes, "STARTING": inProgress, "UPDATING": inProgress,
		"STOPPING": appStopped, "STOPPED": appStopped,
		"DELETING": doubtful(observe.DefaultGrace, "The app is being deleted. Check that the gate depends on what creates it again."),
		"ERROR":    doubtful(databricks.ShortGrace, "Fix the cause, and start the app again."),
	}
	appDeploymentStates = stateTable{
		"SUCCEEDED": passes, "IN_PROGRESS": inProgress,
		"FAILED":    doubtful(databricks.ShortGrace, "Read the app's logs, fix the cause, and deploy it again."),
		"CANCELLED": doubtful(databricks.ShortGrace, "Deploy the app again."),
	}
	appStates = stateTable{
		"RUNNING": passes, "DEPLOYING": inProgress,
		"UNAVAILABLE": {Hint: "The app is deployed, but does not answer. If this lasts, read its logs."},
		"CRASHED":     doubtful(observe.DefaultGrace, "Read the app's logs, fix the cause, and deploy it again."),
	}
)

func (a app) key() string { return a.Name }

func (a app) judge() wait.Observation {
	steps := []wait.Observation{appComputeStates.judge("the app's compute", a.Compute.State, a.Compute.Message)}
	// The old code keeps running while a deployment is pending.
	latest := cmp.Or(a.Pending, a.Active)
	if latest != nil {
		steps = append(steps, appDeploymentStates.judge("the app's deployment", latest.Status.State, latest.Status.Message))
	}
	itself := appStates.judge("the app", a.App.State, a.App.Message)
	if latest == nil && a.App.State == "UNAVAILABLE" {
		itself.State += " with no deployment"
		itself.Doubt(observe.DefaultGrace,
			"Creating an app does not deploy its code, and neither does the gate. Make the gate depend on what deploys it.")
	}
	return firstMiss(append(steps, itself)...)
}
