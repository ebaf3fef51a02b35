package cluster

import (
	"slices"
	"strings"

	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

// failedStartDrift is the one entry of Health.Drift that is not an argument's name.
const failedStartDrift = "failed_start"

// drift names what an update would put right. It leaves out what the user did not set, so it never repeats after an apply.
func (spec Spec) drift(current details, overrides wait.States) (names []string) {
	lacks := func(set, actual string) bool { return set != "" && set != actual }
	lacksInAnyCase := func(set, actual string) bool { return set != "" && !strings.EqualFold(set, actual) }
	lacksKeys := func(set, actual map[string]string) bool {
		for key, value := range set {
			if actual[key] != value {
				return true
			}
		}
		return false
	}
	want := spec.applyToExisting(current, Spec{})
	for name, drifted := range map[string]bool{
		"cluster_name": lacks(spec.Name, current.Name),
		// A name such as auto:latest-lts reads back as the runtime that it stood for.
		"spark_version": lacks(spec.SparkVersion, current.SparkVersion) &&
			!strings.HasPrefix(spec.SparkVersion, "auto:"),
		"node_type_id":            spec.NodeType != "" && (current.Pool != "" || !current.runsOn(spec.NodeType)),
		"instance_pool_id":        spec.Pool != "" && !current.takesFrom(spec.Pool),
		"policy_id":               lacks(spec.Policy, current.Policy),
		"data_security_mode":      !sameMode(want.AccessMode, current.AccessMode),
		"single_user_name":        spec.SingleUser != "" && lacksInAnyCase(want.SingleUser, current.SingleUser),
		"instance_profile_arn":    lacks(spec.InstanceProfile, current.AWS.InstanceProfile),
		"google_service_account":  lacksInAnyCase(spec.ServiceAccount, current.GCP.ServiceAccount),
		"spark_conf":              lacksKeys(spec.SparkConf, current.SparkConf),
		"custom_tags":             lacksKeys(spec.Tags, current.Tags),
		"autotermination_minutes": want.AutoTermination != current.AutoTermination,
		failedStartDrift:          current.failedToStart() && !acceptsStop(current, overrides),
	} {
		if drifted {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// acceptsStop says that the user's states count this stop as ready, so that an apply would leave it as it is.
func acceptsStop(c details, overrides wait.States) bool {
	return slices.ContainsFunc([]string{c.State, c.Termination.Code}, func(word string) bool {
		verdict, listed := overrides[observe.Word(word)]
		return listed && verdict == wait.Ready
	})
}
