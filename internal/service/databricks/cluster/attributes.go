package cluster

// attributes are the fields that we may write, as the API spells them.
type attributes struct {
	Name            string            `json:"cluster_name,omitempty"`
	SparkVersion    string            `json:"spark_version,omitempty"`
	NodeType        string            `json:"node_type_id,omitempty"`
	Pool            string            `json:"instance_pool_id,omitempty"`
	Policy          string            `json:"policy_id,omitempty"`
	AccessMode      string            `json:"data_security_mode,omitempty"`
	SingleUser      string            `json:"single_user_name,omitempty"`
	SparkConf       map[string]string `json:"spark_conf,omitempty"`
	Tags            map[string]string `json:"custom_tags,omitempty"`
	AutoTermination int               `json:"autotermination_minutes"`
	DriverNodeType  string            `json:"driver_node_type_id,omitempty"`
	DriverPool      string            `json:"driver_instance_pool_id,omitempty"`
	AWS             struct {
		InstanceProfile string `json:"instance_profile_arn,omitempty"`
		ebsVolumes
	} `json:"aws_attributes,omitzero"`
	GCP struct {
		ServiceAccount string `json:"google_service_account"`
	} `json:"gcp_attributes,omitzero"`

	requirements requirements
	// defaultNode says that we chose the node type, and so may choose another.
	defaultNode bool
}

type ebsVolumes struct {
	Type   string `json:"ebs_volume_type,omitempty"`
	Count  int    `json:"ebs_volume_count,omitempty"`
	SizeGB int    `json:"ebs_volume_size,omitempty"`
}

// details is what the API says of a cluster.
type details struct {
	attributes
	ID           string      `json:"cluster_id"`
	State        string      `json:"state"`
	StateMessage string      `json:"state_message"`
	StartTime    int64       `json:"start_time"`
	EndTime      int64       `json:"terminated_time"`
	Termination  termination `json:"termination_reason"`
	clusterRun
}

// clusterRun tells one run of a cluster from the next.
type clusterRun struct {
	RestartTime  int64 `json:"last_restarted_time"`
	SparkContext int64 `json:"spark_context_id"`
}

// hasMarker is false for an imported cluster, whose unset arguments never had our defaults.
func (c attributes) hasMarker() bool { return c.Tags[MarkerTag] != "" }
