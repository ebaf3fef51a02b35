package databricks

// demands are what a workspace asks of a cluster. It tells them only by refusing one.
type demands struct{ ebsVolume, encryption bool }

var (
	ebsDemand        = anyOf("EBS volume must be attached")
	encryptionDemand = anyOf("encrypt in transit")
)

// learnFrom turns a refusal that other settings can avoid into a pending reply, once for each demand.
func (c *clusterSettings) learnFrom(got response) response {
	switch {
	case got.errorMatches(ebsDemand) && !c.demands.ebsVolume:
		c.demands.ebsVolume = true
		return got.moving("adding an EBS volume")
	case got.errorMatches(encryptionDemand) && !c.demands.encryption && c.defaultNode:
		c.demands.encryption, c.NodeType = true, ""
		return got.moving("choosing a node type that encrypts in transit")
	case got.errorMatches(encryptionDemand):
		got.Hint = "The workspace's compliance profile allows only node types that encrypt in transit. Set node_type_id to one of them."
	}
	return got
}

// toSend spells out what the API does not work out for itself.
func (c clusterSettings) toSend() clusterSettings {
	if c.Pool != "" {
		c.NodeType = "" // The API reports a pool's node type, but refuses to be given it.
	}
	c.DriverNodeType, c.DriverPool = c.NodeType, c.Pool
	if c.demands.ebsVolume && c.AWS.Count == 0 {
		c.AWS.ebsVolumes = smallVolume
	}
	return c
}

var smallVolume = ebsVolumes{Type: "GENERAL_PURPOSE_SSD", Count: 1, SizeGB: 100}

type createRequest struct {
	clusterSettings
	Workers        int  `json:"num_workers"` // 0 must be sent
	PolicyDefaults bool `json:"apply_policy_default_values,omitempty"`
}

func (c clusterSettings) createRequest() createRequest {
	return createRequest{clusterSettings: c.toSend(), PolicyDefaults: c.Policy != ""}
}
