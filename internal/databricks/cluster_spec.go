package databricks

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/databricks/databricks-sdk-go/service/compute"

	"terraform-provider-readiness/internal/wait"
)

// ClusterSpec is what the user set. What is empty takes a default on create, and is otherwise left alone.
type ClusterSpec struct {
	Name, SparkVersion, NodeType, Pool, Policy string
	AccessMode, SingleUser                     string
	InstanceProfile, ServiceAccount            string
	SparkConf, Tags                            map[string]string
	AutoTermination                            *int
}

// MarkerTag holds a value that is unique to one create, since the API has no idempotency token.
const MarkerTag = "readiness_marker"

const (
	defaultClusterName     = "terraform-readiness-mount"
	defaultAccessMode      = "SINGLE_USER" // The shared mode refuses mount calls.
	defaultAutoTermination = 10
)

var (
	singleNodeConf = map[string]string{"spark.master": "local[*]", "spark.databricks.cluster.profile": "singleNode"}
	singleNodeTags = map[string]string{"ResourceClass": "SingleNode"}
)

// AccessModes lists the values of data_security_mode.
func AccessModes() (modes []string) {
	for _, mode := range new(compute.DataSecurityMode).Values() {
		modes = append(modes, string(mode))
	}
	return modes
}

func hasSingleUser(mode string) bool {
	return slices.Contains([]string{defaultAccessMode, "DATA_SECURITY_MODE_DEDICATED", "LEGACY_SINGLE_USER"}, mode)
}

func canMount(mode string) bool {
	return !slices.Contains([]string{"USER_ISOLATION", "DATA_SECURITY_MODE_STANDARD", "LEGACY_TABLE_ACL"}, mode)
}

func freshSettings(marker string) clusterSettings {
	tags := maps.Clone(singleNodeTags)
	tags[MarkerTag] = marker
	return clusterSettings{Name: defaultClusterName, AccessMode: defaultAccessMode, AutoTermination: defaultAutoTermination,
		SparkConf: singleNodeConf, Tags: tags}
}

// applyTo puts the spec into a cluster's settings. What the former spec set, and this one does not, returns to its default.
func (spec ClusterSpec) applyTo(settings clusterSettings, former ClusterSpec) clusterSettings {
	set := func(field *string, now, before, standard string) {
		if now+before != "" {
			*field = cmp.Or(now, standard)
		}
	}
	set(&settings.Name, spec.Name, former.Name, defaultClusterName)
	set(&settings.SparkVersion, spec.SparkVersion, "", "")
	set(&settings.NodeType, spec.NodeType, "", "")
	set(&settings.Pool, spec.Pool, former.Pool, "")
	set(&settings.Policy, spec.Policy, former.Policy, "")
	set(&settings.AccessMode, spec.AccessMode, former.AccessMode, defaultAccessMode)
	set(&settings.SingleUser, spec.SingleUser, former.SingleUser, "")
	set(&settings.AWS.InstanceProfile, spec.InstanceProfile, former.InstanceProfile, "")
	set(&settings.GCP.ServiceAccount, spec.ServiceAccount, former.ServiceAccount, "")
	if spec.AccessMode != "" && !hasSingleUser(spec.AccessMode) {
		settings.SingleUser = ""
	}
	if spec.AutoTermination != nil || former.AutoTermination != nil {
		settings.AutoTermination = *cmp.Or(spec.AutoTermination, new(defaultAutoTermination))
	}
	settings.SparkConf = mergeKeys(settings.SparkConf, spec.SparkConf, former.SparkConf, singleNodeConf)
	settings.Tags = mergeKeys(settings.Tags, spec.Tags, former.Tags, singleNodeTags)
	return settings
}

// mergeKeys keeps the keys that someone else added.
func mergeKeys(actual, now, before, standard map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, actual)
	for key := range before {
		if delete(merged, key); standard[key] != "" {
			merged[key] = standard[key]
		}
	}
	maps.Copy(merged, now)
	return merged
}

// changesFrom returns the fields that differ, and their update mask.
func (want clusterSettings) changesFrom(actual clusterSettings) (changes clusterSettings, mask []string) {
	for field, differs := range map[string]bool{
		"cluster_name":                          want.Name != actual.Name,
		"spark_version":                         want.SparkVersion != actual.SparkVersion,
		"node_type_id":                          want.NodeType != actual.NodeType || want.Pool != actual.Pool,
		"instance_pool_id":                      want.Pool != actual.Pool,
		"policy_id":                             want.Policy != actual.Policy,
		"data_security_mode":                    want.AccessMode != actual.AccessMode,
		"single_user_name":                      want.SingleUser != actual.SingleUser,
		"spark_conf":                            !maps.Equal(want.SparkConf, actual.SparkConf),
		"custom_tags":                           !maps.Equal(want.Tags, actual.Tags),
		"autotermination_minutes":               want.AutoTermination != actual.AutoTermination,
		"aws_attributes.instance_profile_arn":   want.AWS != actual.AWS,
		"gcp_attributes.google_service_account": want.GCP != actual.GCP,
	} {
		if differs {
			mask = append(mask, field)
		}
	}
	// The driver's own fields were filled in from the workers' at create. Cleared, they follow them again.
	if slices.Contains(mask, "node_type_id") {
		mask = append(mask, "driver_node_type_id")
	}
	if slices.Contains(mask, "instance_pool_id") {
		mask = append(mask, "driver_instance_pool_id")
	}
	if want.Pool != "" {
		want.NodeType = "" // The API reports a pool's node type, but refuses to be given it.
	}
	slices.Sort(mask)
	return want, mask
}

// fillDefaults asks the workspace for the defaults that only it knows.
func (s *Session) fillDefaults(ctx context.Context, settings *clusterSettings) *wait.Observation {
	choose := func(field *string, argument string, question call, reply any, pick func() (string, error)) *wait.Observation {
		got := s.do(ctx, question, reply)
		if got.ok() {
			if *field, _ = pick(); *field != "" {
				return nil
			}
			got = got.doubtful("nothing suits", wait.DefaultGrace, "The workspace offers no default. Set "+argument+".")
		}
		return got.inStep("default " + argument)
	}

	var problem *wait.Observation
	if settings.SparkVersion == "" {
		var versions compute.GetSparkVersionsResponse
		problem = choose(&settings.SparkVersion, "spark_version", sparkVersions, &versions, func() (string, error) {
			return versions.Select(compute.SparkVersionRequest{Latest: true, LongTermSupport: true})
		})
	}
	if problem == nil && settings.NodeType == "" && settings.Pool == "" {
		var types compute.ListNodeTypesResponse
		problem = choose(&settings.NodeType, "node_type_id", nodeTypes, &types, func() (string, error) {
			return types.Smallest(compute.NodeTypeRequest{LocalDisk: true})
		})
	}
	if problem == nil && settings.SingleUser == "" && hasSingleUser(settings.AccessMode) {
		var me struct {
			UserName string `json:"userName"`
		}
		problem = choose(&settings.SingleUser, "single_user_name", currentUser, &me, func() (string, error) { return me.UserName, nil })
	}
	return problem
}
