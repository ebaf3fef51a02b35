package provider

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-readiness/internal/databricks"
	"terraform-provider-readiness/internal/wait"
)

// clusterSettings are the arguments that only an owned cluster can have.
var clusterSettings = attributes{
	"cluster_name":           optionalText("Defaults to `terraform-readiness-mount`."),
	"spark_version":          optionalText("Defaults to the newest LTS runtime at create."),
	"node_type_id":           optionalText("Defaults to the smallest node with a local disk."),
	"instance_pool_id":       optionalText("A pool to take the node from."),
	"policy_id":              optionalText("A cluster policy. It must allow the tag `" + databricks.MarkerTag + "`."),
	"instance_profile_arn":   optionalText("On AWS, the instance profile that reaches the buckets."),
	"google_service_account": optionalText("On GCP, the service account that reaches the buckets."),
	"data_security_mode":     optionalText("Defaults to `SINGLE_USER`. The shared modes refuse mount calls."),
	"single_user_name":       optionalText("Defaults to the caller. It must be whoever manages the mounts."),
	"custom_tags":            optionalMap("Tags, beside those that others add."),
	"spark_conf": schema.MapAttribute{Optional: true, Sensitive: true, ElementType: types.StringType,
		MarkdownDescription: "Spark settings. They are hidden in plans and logs but saved in state, so prefer `{{secrets/scope/key}}` references."},
	"autotermination_minutes": schema.Int64Attribute{Optional: true, MarkdownDescription: "From 10 to 10000, or 0 for never. Defaults to 10."},
}

var clusterKind = kind{
	name: "mount_cluster", complaint: "Mount cluster not ready", timeout: 30 * time.Minute, noTriggers: true,
	about: "A small pinned cluster for `databricks_mount` that has really run a command, and that comes back if it is deleted. " +
		"Changes are made in place and keep `cluster_id`; only another workspace or another cluster replaces it. " +
		"Refresh only reads. Destroy deletes the cluster, unless `existing_cluster_id` is set.",
	read: readMountCluster,
	attributes: joined(clusterSettings, attributes{
		"host":                        hostAttribute,
		"azure_workspace_resource_id": azureWorkspaceAttribute,
		"existing_cluster_id": optionalText("Guard a cluster that something else owns: start it and test it, but never edit, unpin, stop or delete it. " +
			"Setting it to this resource's own `cluster_id` gives up ownership in place."),
		"pinned": optionalFlag("Pin the cluster, so that it is not purged after 30 days. Defaults to true, or to false with `existing_cluster_id`."),
		"states": statesAttribute("Overrides the verdict for a cluster state or a termination code. A pending code means another start."),

		"cluster_id":  resultText("For the mounts' `cluster_id`."),
		"pin_refused": schema.BoolAttribute{Computed: true, MarkdownDescription: "The workspace refused the pin. It is tried again with the next change."},
		"drift": schema.ListAttribute{Computed: true, ElementType: types.StringType,
			MarkdownDescription: "What the last refresh found lost, such as `pinned` or `instance_profile_arn`. The next apply mends it."},
	}),
}

type mountCluster struct {
	config arg
	target databricks.Target
	order  databricks.ClusterOrder
}

func readMountCluster(config arg) gate { return readCluster(config) }

func readCluster(config arg) mountCluster {
	existing, pinned := config.field("existing_cluster_id"), config.field("pinned")
	g := mountCluster{config: config, target: readWorkspaceTarget(config, true), order: databricks.ClusterOrder{
		ID: parse(existing, filled), States: readStates(config.field("states")), Pin: pinned.flag() || (!pinned.given() && !existing.given()),
	}}
	if !existing.present() {
		g.order.Spec = readClusterSpec(config)
	}
	for name := range clusterSettings {
		config.exclusive("existing_cluster_id", name)
	}
	return g
}

var instanceProfileShape = regexp.MustCompile(`^arn:[\w-]+:iam::\d+:instance-profile/\S+$`)

func instanceProfile(text string) (string, error) {
	if text, _ = filled(text); !instanceProfileShape.MatchString(text) {
		return "", errors.New("it must look like arn:aws:iam::123456789012:instance-profile/name. A role's ARN will not do")
	}
	return text, nil
}

func readClusterSpec(config arg) *databricks.ClusterSpec {
	text := func(name string) string { return parse(config.field(name), filled) }
	spec := &databricks.ClusterSpec{
		Name: text("cluster_name"), SparkVersion: text("spark_version"), NodeType: text("node_type_id"), Pool: text("instance_pool_id"),
		Policy: text("policy_id"), SingleUser: text("single_user_name"), ServiceAccount: text("google_service_account"),
		InstanceProfile: parse(config.field("instance_profile_arn"), instanceProfile),
		AccessMode:      parse(config.field("data_security_mode"), oneOf(databricks.AccessModes()...)),
		SparkConf:       config.field("spark_conf").texts(), Tags: config.field("custom_tags").texts(),
	}
	if minutes := config.field("autotermination_minutes"); minutes.present() {
		if spec.AutoTermination = new(minutes.number()); minutes.number() != 0 && (minutes.number() < 10 || minutes.number() > 10000) {
			minutes.refuse("it must be from 10 to 10000, or 0 for never")
		}
	}
	if _, taken := spec.Tags[databricks.MarkerTag]; taken {
		config.field("custom_tags").refuse("the tag %s is how a lost cluster is found again. Use another name", databricks.MarkerTag)
	}
	config.exclusive("node_type_id", "instance_pool_id")
	config.exclusive("instance_profile_arn", "google_service_account")
	config.exclusive("azure_workspace_resource_id", "instance_profile_arn")
	config.exclusive("azure_workspace_resource_id", "google_service_account")
	return spec
}

func (mountCluster) checkNames() []string { return []string{"cluster"} }

func (g mountCluster) judgeChange(usual change, prior arg) change {
	before, existing := readCluster(prior), g.config.field("existing_cluster_id")
	switch {
	case !before.target.Host.Same(g.target.Host):
		usual.replacedBy = "host"
	case existing.given() && g.order.ID != prior.field("cluster_id").text(), !existing.given() && before.order.Spec == nil:
		usual.replacedBy = "existing_cluster_id"
	}
	usual.waits = usual.waits || !prior.field("drift").empty()
	return usual
}

func (g mountCluster) echo(prior arg) results {
	echoed := results{"drift": textList(nil)}
	// An id that is merely unknown would unmount and remount every mount.
	if id := cmp.Or(prior.field("cluster_id").text(), g.order.ID); id != "" {
		echoed["cluster_id"] = textOrNull(id)
	}
	return echoed
}

var secretSounding = regexp.MustCompile(`(?i)secret|key|password|token|credential|sas`)

func (g mountCluster) open(env *environment) (*databricks.Session, error) {
	for key, value := range g.config.field("spark_conf").texts() {
		// Masking every "true" would shred the messages.
		if len(value) >= 8 || secretSounding.MatchString(key) {
			env.secrets.Add(value)
		}
	}
	return env.openDatabricks(g.target)
}

// onlyThePinChanged spares a stopped cluster a start.
func (g mountCluster) onlyThePinChanged(prior arg) bool {
	for name := range joined(clusterSettings, attributes{"existing_cluster_id": nil, "states": nil}) {
		if !same(prior.field(name), g.config.field(name)) {
			return false
		}
	}
	drift := prior.field("drift").items()
	return !slices.ContainsFunc(drift, func(lost arg) bool { return lost.text() != databricks.PinDrift }) &&
		(len(drift) > 0 || !same(prior.field("pinned"), g.config.field("pinned")))
}

func (g mountCluster) begin(env *environment, prior arg) (job, error) {
	session, err := g.open(env)
	if err != nil {
		return job{}, err
	}
	order := g.order
	if prior.given() {
		before := readCluster(prior).order
		order.ID, order.PinOnly = prior.field("cluster_id").text(), g.onlyThePinChanged(prior)
		if order.Spec != nil {
			order.Former, order.Unpin = *before.Spec, before.Pin && !order.Pin && !prior.field("pin_refused").flag()
		}
	}
	supply := session.Supply(order)

	return job{warnings: []string{session.Withheld}, checks: []wait.Check{{Name: "cluster", Probe: supply.Probe}},
		finish: func(ctx context.Context, opened bool) ending {
			end := ending{warnings: supply.Finish(ctx)}
			end.results = results{"id": textOrNull(supply.ID), "cluster_id": textOrNull(supply.ID), "pin_refused": tftypes.NewValue(tftypes.Bool, supply.PinRefusal != "")}
			if !opened && order.ID == "" && supply.ID != "" {
				end.made, end.results["ready_at"] = true, textOrNull("")
				end.advice = "The cluster " + supply.ID + " is in state as tainted. The next apply replaces it, and a destroy deletes it."
			}
			return end
		}}, nil
}
