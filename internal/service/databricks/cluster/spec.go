package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/databricks/databricks-sdk-go/service/compute"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/service/databricks"
	"terraform-provider-readiness/wait"
)

// Spec is what the user set. What is empty takes a default on create, and is otherwise left alone.
type Spec struct {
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

// legacyMode gives the name that the API reads back, and that it takes with no kind.
// Left to choose, we take the mode that mounts.
func legacyMode(mode string) string {
	switch mode {
	case "DATA_SECURITY_MODE_DEDICATED", "DATA_SECURITY_MODE_AUTO":
		return defaultAccessMode
	case "DATA_SECURITY_MODE_STANDARD":
		return "USER_ISOLATION"
	}
	return mode
}

func sameMode(a, b string) bool {
	return cmp.Or(legacyMode(a), "NONE") == cmp.Or(legacyMode(b), "NONE")
}

func hasSingleUser(mode string) bool {
	return slices.Contains([]string{defaultAccessMode, "LEGACY_SINGLE_USER"}, legacyMode(mode))
}

func canMount(mode string) bool {
	return !slices.Contains([]string{"USER_ISOLATION", "LEGACY_TABLE_ACL"}, legacyMode(mode))
}

func defaultAttributes(marker string) attributes {
	tags := maps.Clone(singleNodeTags)
	tags[MarkerTag] = marker
	return attributes{Name: defaultClusterName, AccessMode: defaultAccessMode, AutoTermination: defaultAutoTermination,
		SparkConf: singleNodeConf, Tags: tags}
}

// applyTo puts the spec into a cluster's settings. What the former spec set, and this one does not, returns to its default.
func (spec Spec) applyTo(settings attributes, former Spec) attributes {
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
	set(&settings.AccessMode, legacyMode(spec.AccessMode), former.AccessMode, defaultAccessMode)
	set(&settings.SingleUser, spec.SingleUser, former.SingleUser, "")
	set(&settings.AWS.InstanceProfile, spec.InstanceProfile, former.InstanceProfile, "")
	set(&settings.GCP.ServiceAccount, spec.ServiceAccount, former.ServiceAccount, "")
	if spec.NodeType != "" {
		settings.Pool = "" // A pool would decide the node type.
	}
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

// applyToExisting is applyTo for a cluster that exists. A failed apply leaves no trace in state, so an argument
// that it added and that was then removed is known only by the harm it does.
// Such a setting is emptied or returns to its default.
func (spec Spec) applyToExisting(current details, former Spec) attributes {
	want := spec.applyTo(current.attributes, former)
	if !current.hasMarker() {
		return want
	}
	if spec.AccessMode == "" && !canMount(want.AccessMode) {
		want.AccessMode = defaultAccessMode
	}
	want.defaultNode = spec.NodeType == "" && spec.Pool == ""
	if want.defaultNode && want.Policy == "" && current.failedToStart() &&
		nodeAtFault.MatchString(current.Termination.Code) {
		want.NodeType, want.Pool = "", ""
	}
	return want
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
func (c attributes) changesFrom(actual attributes) (changes attributes, mask []string) {
	const volumeFields = "aws_attributes.ebs_volume_type,aws_attributes.ebs_volume_count,aws_attributes.ebs_volume_size"
	want := c.toSend()
	for field, differs := range map[string]bool{
		"cluster_name":  want.Name != actual.Name,
		"spark_version": want.SparkVersion != actual.SparkVersion,
		"node_type_id,driver_node_type_id": want.Pool != actual.Pool ||
			(want.Pool == "" && !actual.runsOn(want.NodeType)),
		"instance_pool_id,driver_instance_pool_id": !actual.takesFrom(want.Pool),
		"policy_id":                             want.Policy != actual.Policy,
		"data_security_mode":                    !sameMode(want.AccessMode, actual.AccessMode),
		"single_user_name":                      !strings.EqualFold(want.SingleUser, actual.SingleUser),
		"spark_conf":                            !maps.Equal(want.SparkConf, actual.SparkConf),
		"custom_tags":                           !maps.Equal(want.Tags, actual.Tags),
		"autotermination_minutes":               want.AutoTermination != actual.AutoTermination,
		"aws_attributes.instance_profile_arn":   want.AWS.InstanceProfile != actual.AWS.InstanceProfile,
		volumeFields:                            want.AWS.ebsVolumes != actual.AWS.ebsVolumes,
		"gcp_attributes.google_service_account": !strings.EqualFold(want.GCP.ServiceAccount, actual.GCP.ServiceAccount),
	} {
		if differs {
			mask = append(mask, strings.Split(field, ",")...)
		}
	}
	slices.Sort(mask)
	return want, mask
}

// runsOn and takesFrom count the driver, which is the only node of a cluster that we made. An imported one may have its own.
func (c attributes) runsOn(nodeType string) bool {
	return strings.EqualFold(c.NodeType, nodeType) &&
		(!c.hasMarker() || strings.EqualFold(cmp.Or(c.DriverNodeType, nodeType), nodeType))
}

func (c attributes) takesFrom(pool string) bool {
	return c.Pool == pool && (!c.hasMarker() || cmp.Or(c.DriverPool, pool) == pool)
}

// smallestNode prefers a local disk, which spares an EBS volume.
func smallestNode(types compute.ListNodeTypesResponse, encrypting bool) (string, error) {
	types.NodeTypes = slices.DeleteFunc(types.NodeTypes,
		func(node compute.NodeType) bool { return encrypting && !node.IsEncryptedInTransit })
	if id, err := types.Smallest(compute.NodeTypeRequest{LocalDisk: true}); err == nil {
		return id, nil
	}
	return types.Smallest(compute.NodeTypeRequest{})
}

// fillDefaults asks the workspace for the defaults that only it knows.
func (s api) fillDefaults(ctx context.Context, settings *attributes) *wait.Observation {
	choose := func(
		field *string, argument string, question databricks.Call, reply any, pick func() (string, error),
	) *wait.Observation {
		got := s.Do(ctx, question, reply)
		if got.OK() {
			if *field, _ = pick(); *field != "" {
				return nil
			}
			hint := "The workspace offers no default. Set " + message.Argument{Path: argument}.Text() + "."
			got = got.Doubtful("nothing suits", observe.DefaultGrace, hint)
		}
		return got.InStep("default " + argument)
	}

	var problem *wait.Observation
	if settings.SparkVersion == "" {
		var versions compute.GetSparkVersionsResponse
		problem = choose(&settings.SparkVersion, "spark_version", databricks.SparkVersions, &versions, func() (string, error) {
			return versions.Select(compute.SparkVersionRequest{Latest: true, LongTermSupport: true})
		})
	}
	if problem == nil && settings.NodeType == "" && settings.Pool == "" {
		var types compute.ListNodeTypesResponse
		settings.defaultNode = true
		problem = choose(&settings.NodeType, "node_type_id", databricks.NodeTypes, &types, func() (string, error) {
			return smallestNode(types, settings.requirements.encryption)
		})
	}
	if problem == nil && settings.SingleUser == "" && hasSingleUser(settings.AccessMode) {
		var me clusterUser
		problem = choose(&settings.SingleUser, "single_user_name", databricks.CurrentUser, &me,
			func() (string, error) { return me.UserName, nil })
	}
	return problem
}
