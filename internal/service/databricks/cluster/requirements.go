package cluster

import "terraform-provider-readiness/internal/service/databricks"

// requirements are what a workspace asks of a cluster. It tells them only by refusing one.
type requirements struct{ ebsVolume, encryption bool }

var (
	ebsRequired        = databricks.AnyOf("EBS volume must be attached")
	encryptionRequired = databricks.AnyOf("encrypt in transit")
)

// adaptTo turns a refusal that other settings can avoid into a pending reply, once for each requirement.
func (c *attributes) adaptTo(got databricks.Response) databricks.Response {
	switch {
	case got.ErrorMatches(ebsRequired) && !c.requirements.ebsVolume:
		c.requirements.ebsVolume = true
		return got.InProgress("adding an EBS volume")
	case got.ErrorMatches(encryptionRequired) && !c.requirements.encryption && c.defaultNode:
		c.requirements.encryption, c.NodeType = true, ""
		return got.InProgress("choosing a node type that encrypts in transit")
	case got.ErrorMatches(encryptionRequired):
		got.Hint = "The workspace's compliance profile allows only node types that encrypt in transit. " +
			"Set ${node_type_id} to one of them."
	}
	return got
}

// toSend spells out what the API does not work out for itself.
func (c attributes) toSend() attributes {
	if c.Pool != "" {
		c.NodeType = "" // The API reports a pool's node type, but refuses to be given it.
	}
	c.DriverNodeType, c.DriverPool = c.NodeType, c.Pool
	if c.requirements.ebsVolume && c.AWS.Count == 0 {
		c.AWS.ebsVolumes = smallVolume
	}
	return c
}

var smallVolume = ebsVolumes{Type: "GENERAL_PURPOSE_SSD", Count: 1, SizeGB: 100}

type createRequest struct {
	attributes
	Workers        int  `json:"num_workers"` // 0 must be sent
	PolicyDefaults bool `json:"apply_policy_default_values,omitempty"`
}

func (c attributes) createRequest() createRequest {
	return createRequest{attributes: c.toSend(), PolicyDefaults: c.Policy != ""}
}
