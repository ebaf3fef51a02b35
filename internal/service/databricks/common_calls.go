package databricks

import "net/url"

// SCIMPath is the path of a workspace's SCIM API.
const SCIMPath = "/api/2.0/preview/scim/v2"

// The reads that serve both as checks and for a cluster's defaults.
var (
	CurrentUser = Get(SCIMPath+"/Me", url.Values{"excludedAttributes": {"entitlements"}}).
			Expecting(ObjectWith("id", "userName", "groups"))
	SparkVersions = Get("/api/2.1/clusters/spark-versions", nil).Expecting(ObjectWith("versions"))
	NodeTypes     = Get("/api/2.1/clusters/list-node-types", nil).Expecting(ObjectWith("node_types"))
)
