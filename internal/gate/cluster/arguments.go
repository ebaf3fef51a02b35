package cluster

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/gate"
	"terraform-provider-readiness/internal/service/databricks"
	dbcluster "terraform-provider-readiness/internal/service/databricks/cluster"
)

type text = config.Value[string]

type spec struct {
	workspace gate.Workspace
	existing  text
	pinned    config.Value[bool]
	states    gate.States
	owned     ownedSettings
}

var (
	_ gate.Validator      = (*spec)(nil)
	_ gate.CredentialUser = (*spec)(nil)
	_ gate.Unskippable    = (*spec)(nil)
	_ gate.Destroyer      = (*spec)(nil)
	_ gate.ChangePlanner  = (*spec)(nil)
	_ gate.ResultPlanner  = (*spec)(nil)
)

// ownedSettings are the arguments that only a cluster of our own can have.
type ownedSettings struct {
	name, sparkVersion, nodeType, pool, policy text
	instanceProfile, serviceAccount            text
	accessMode, singleUser                     text
	tags, sparkConf                            config.Map[string]
	autoTermination                            config.Value[int]
}

func (s *spec) Arguments() []config.Argument {
	return slices.Concat(s.workspace.Arguments(), s.owned.arguments(), []config.Argument{
		config.String(&s.existing, "existing_cluster_id", config.NonBlank,
			"Guard a cluster that something else owns: start it and test it, but never edit, unpin, stop or delete "+
				"it. Setting it to this resource's own `cluster_id` gives up ownership in place."),
		config.Bool(&s.pinned, "pinned", "Pin the cluster, so that it is not purged after 30 days. "+
			"Defaults to true, or to false with `existing_cluster_id`. If a `databricks_cluster` owns the cluster, "+
			"set its `is_pinned`, or it will undo the pin."),
		s.states.Argument("Overrides the verdict for a cluster state or a termination code. " +
			"A pending code means another start."),
	})
}

func (o *ownedSettings) arguments() []config.Argument {
	return []config.Argument{
		config.String(&o.name, "cluster_name", config.NonBlank, "Defaults to `terraform-readiness-mount`."),
		config.String(&o.sparkVersion, "spark_version", config.NonBlank, "Defaults to the newest LTS runtime at create."),
		config.String(&o.nodeType, "node_type_id", config.NonBlank,
			"Defaults to the smallest node with a local disk, and to one that encrypts in transit "+
				"if the workspace demands that. On AWS, a type with no local disk gets a 100 GB EBS volume."),
		config.String(&o.pool, "instance_pool_id", config.NonBlank, "A pool to take the node from."),
		config.String(&o.policy, "policy_id", config.NonBlank,
			"A cluster policy, whose defaults are applied at create. It must allow the tag `"+dbcluster.MarkerTag+"`."),
		config.String(&o.instanceProfile, "instance_profile_arn", instanceProfile,
			"On AWS, the instance profile that reaches the buckets."),
		config.String(&o.serviceAccount, "google_service_account", config.NonBlank,
			"On GCP, the service account that reaches the buckets."),
		config.String(&o.accessMode, "data_security_mode", config.OneOf(dbcluster.AccessModes()...),
			"Defaults to `SINGLE_USER`. The shared modes refuse mount calls. "+
				"`DATA_SECURITY_MODE_DEDICATED` and `DATA_SECURITY_MODE_AUTO` are sent as `SINGLE_USER`."),
		config.String(&o.singleUser, "single_user_name", config.NonBlank,
			"Defaults to the caller. It must be whoever manages the mounts."),
		config.StringMap(&o.tags, "custom_tags", config.Verbatim, "Tags, beside those that others add."),
		config.StringMap(&o.sparkConf, "spark_conf", config.Verbatim,
			"Spark settings. They are hidden in plans and logs but saved in state, so prefer "+
				"`{{secrets/scope/key}}` references.").Sensitive(),
		config.Int(&o.autoTermination, "autotermination_minutes", autoTermination,
			"From 10 to 10000, or 0 for never. Defaults to 10."),
	}
}

var instanceProfileShape = regexp.MustCompile(`^arn:[\w-]+:iam::\d+:instance-profile/\S+$`)

func instanceProfile(arn string) (string, error) {
	if arn = strings.TrimSpace(arn); !instanceProfileShape.MatchString(arn) {
		return "", errors.New("it must look like arn:aws:iam::123456789012:instance-profile/name. A role's ARN will not do")
	}
	return arn, nil
}

func autoTermination(minutes int) error {
	if minutes != 0 && (minutes < 10 || minutes > 10000) {
		return errors.New("it must be from 10 to 10000, or 0 for never")
	}
	return nil
}

func (s *spec) Validate(*gate.Config) {
	o := &s.owned
	s.workspace.RequireTLS()
	s.states.Validate()
	if s.existing.IsKnown() {
		for _, setting := range o.arguments() {
			setting.Node().ConflictsWith(s.existing.Node)
		}
		return
	}
	if _, taken := o.tags.Entries[dbcluster.MarkerTag]; taken {
		o.tags.Errorf("the tag %s is how a lost cluster is found again. Use another name", dbcluster.MarkerTag)
	}
	o.pool.ConflictsWith(o.nodeType.Node)
	o.serviceAccount.ConflictsWith(o.instanceProfile.Node)
	o.instanceProfile.ConflictsWith(s.workspace.AzureResourceID.Node)
	o.serviceAccount.ConflictsWith(s.workspace.AzureResourceID.Node)
}

func (s *spec) desired() dbcluster.Desired {
	desired := dbcluster.Desired{ID: s.existing.Get(), States: s.states.Table(), Pin: s.pinned.Or(s.existing.IsNull())}
	if o := &s.owned; !s.existing.IsKnown() {
		desired.Spec = &dbcluster.Spec{
			Name: o.name.Get(), SparkVersion: o.sparkVersion.Get(),
			NodeType: o.nodeType.Get(), Pool: o.pool.Get(), Policy: o.policy.Get(),
			AccessMode: o.accessMode.Get(), SingleUser: o.singleUser.Get(),
			InstanceProfile: o.instanceProfile.Get(), ServiceAccount: o.serviceAccount.Get(),
			SparkConf: o.sparkConf.Values(), Tags: o.tags.Values(), AutoTermination: o.autoTermination.Pointer(),
		}
	}
	return desired
}

func (s *spec) Needs() gate.Needs {
	return gate.Needs{Databricks: []databricks.Target{s.workspace.Target()}}
}
