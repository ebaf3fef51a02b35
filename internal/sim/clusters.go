package sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// Cluster is a simulated cluster. It leaves a passing state after it has been read twice.
type Cluster struct {
	ID, State string
	// Spec holds the settings as the API spells them.
	Spec   map[string]any
	Pinned bool
	// StopCode and StopType are the reason for the last termination.
	StopCode, StopType string
	// Contexts counts the open command contexts.
	Contexts int

	// StaleReads is how many reads after an update still show the run that it ends.
	StaleReads int

	reads, stops, runs, lag int
	// gone is the reply to a read once the cluster is deleted or purged.
	gone Reply
}

type compute struct {
	clusters      []*Cluster
	failedStarts  []string
	commandError  string
	encryptedOnly bool
}

const pinLimit = 100

// The forms in which a workspace says that a cluster is gone.
var (
	Deleted = APIError(400, "INVALID_PARAMETER_VALUE", "Cluster 0101-000000-sim does not exist")
	Purged  = APIError(400, "INVALID_STATE",
		"Cannot access cluster 0101-000000-sim that was terminated or unpinned more than 30 days ago.")
)

// AddCluster puts in a cluster that something else made, and returns its id.
func (ws *Workspace) AddCluster(c Cluster) string {
	ws.locked(func() { c.ID = ws.add(c).ID })
	return c.ID
}

func (ws *Workspace) add(c Cluster) *Cluster {
	c.ID = fmt.Sprintf("0101-%06d-sim", len(ws.clusters))
	if c.Spec == nil {
		c.Spec = object{"cluster_name": "someone else's", "spark_version": "16.4.x-scala2.12", "node_type_id": "large-disk"}
	}
	ws.clusters = append(ws.clusters, &c)
	return &c
}

// Clusters returns copies of those that exist.
func (ws *Workspace) Clusters() (existing []Cluster) {
	ws.locked(func() {
		for _, c := range ws.clusters {
			if c.gone == nil {
				existing = append(existing, *c)
				existing[len(existing)-1].Spec = maps.Clone(c.Spec)
			}
		}
	})
	return existing
}

// Change edits a cluster behind Terraform's back.
func (ws *Workspace) Change(id string, edit func(*Cluster)) {
	ws.locked(func() { edit(ws.cluster(id)) })
}

// Lose removes a cluster, whose reads then get the reply.
func (ws *Workspace) Lose(id string, reply Reply) { ws.Change(id, func(c *Cluster) { c.gone = reply }) }

// FailStarts ends the next starts with these reasons, each written as "CODE" or "CODE TYPE".
func (ws *Workspace) FailStarts(reasons ...string) { ws.locked(func() { ws.failedStarts = reasons }) }

// DemandEncryption refuses node types that do not encrypt in transit, as a compliance profile does.
func (ws *Workspace) DemandEncryption() { ws.locked(func() { ws.encryptedOnly = true }) }

func (ws *Workspace) cluster(id string) *Cluster {
	if at := slices.IndexFunc(ws.clusters, func(c *Cluster) bool { return c.ID == id }); at >= 0 {
		return ws.clusters[at]
	}
	return &Cluster{gone: Deleted}
}

func (c *Cluster) enter(state string) { c.State, c.reads, c.Contexts = state, 0, 0 }

func (c *Cluster) stop(reason string) {
	c.enter("TERMINATED")
	c.StopCode, c.StopType, _ = strings.Cut(reason, " ")
	c.stops++
}

func (ws *Workspace) advance(c *Cluster) {
	if c.lag > 0 {
		if c.lag--; c.lag == 0 && c.State == "RUNNING" {
			c.enter("RESTARTING")
		}
		return
	}
	if c.reads++; c.reads <= 2 {
		return
	}
	switch starting := c.State == "PENDING" || c.State == "RESTARTING"; {
	case c.State == "TERMINATING":
		c.stop("USER_REQUEST SUCCESS")
	case starting && len(ws.failedStarts) > 0:
		c.stop(ws.failedStarts[0])
		ws.failedStarts = ws.failedStarts[1:]
	case starting:
		c.enter("RUNNING")
		c.runs++
	}
}

func (c *Cluster) details() object {
	details := maps.Clone(c.Spec)
	details["cluster_id"], details["state"] = c.ID, c.State
	details["last_restarted_time"] = 1700000000000 + c.runs
	if details["instance_pool_id"] != nil {
		details["node_type_id"] = "the-pool's"
	}
	if c.State == "TERMINATED" {
		details["terminated_time"] = 1700000000000 + c.stops
		details["termination_reason"] = object{"code": c.StopCode, "type": c.StopType,
			"parameters": object{"databricks_error_message": "the cloud's words"}}
	}
	return details
}

func decode(r *http.Request) (body object) {
	_ = json.NewDecoder(r.Body).Decode(&body) // A bad body reads as one with no fields.
	return body
}

func badSpec(spec object) bool {
	return spec["spark_version"] == nil || spec["num_workers"] == nil ||
		(spec["node_type_id"] == nil) == (spec["instance_pool_id"] == nil)
}

// refuseSpec returns the refusal of settings that the workspace does not allow, if there is one.
func (ws *Workspace) refuseSpec(spec object) Reply {
	node, _ := spec["node_type_id"].(string)
	mode, _ := spec["data_security_mode"].(string)
	aws, _ := spec["aws_attributes"].(object)
	switch {
	case ws.encryptedOnly && node != "" && node != "large-disk":
		return APIError(400, "INVALID_PARAMETER_VALUE",
			"Workspace restricted to instance types that encrypt in transit. Please specify one such driver node type")
	case node == "small-no-disk" && aws["ebs_volume_count"] == nil:
		return APIError(400, "INVALID_PARAMETER_VALUE",
			"At least one EBS volume must be attached for clusters created with node type "+node+".")
	case strings.HasPrefix(mode, "DATA_SECURITY_MODE_") && spec["kind"] == nil:
		return APIError(400, "INVALID_PARAMETER_VALUE", "This access mode needs a kind.")
	}
	return nil
}

func (ws *Workspace) serveClusters() {
	ws.api("POST /api/2.1/clusters/create", func(w http.ResponseWriter, r *http.Request) {
		if spec := decode(r); badSpec(spec) {
			apiError(w, http.StatusBadRequest, "INVALID_PARAMETER_VALUE",
				"A runtime, a size, and a node type or a pool are needed.")
		} else if refusal := ws.refuseSpec(spec); refusal != nil {
			refusal(w, r, nil)
		} else {
			writeJSON(w, http.StatusOK, object{"cluster_id": ws.add(Cluster{State: "PENDING", Spec: spec}).ID})
		}
	})
	ws.api("GET /api/2.1/clusters/get", func(w http.ResponseWriter, r *http.Request) {
		c := ws.cluster(r.FormValue("cluster_id"))
		if c.gone != nil {
			c.gone(w, r, nil)
			return
		}
		ws.advance(c)
		writeJSON(w, http.StatusOK, c.details())
	})
	ws.api("GET /api/2.1/clusters/list", ws.listClusters)
	for _, action := range []string{"start", "delete", "permanent-delete", "pin", "unpin", "update"} {
		ws.api("POST /api/2.1/clusters/"+action, func(w http.ResponseWriter, r *http.Request) {
			body := decode(r)
			refusal := Deleted
			if c := ws.cluster(fmt.Sprint(body["cluster_id"])); c.gone == nil {
				refusal = ws.act(c, action, body)
			}
			if refusal == nil {
				refusal = Text(http.StatusOK, "{}")
			}
			refusal(w, r, nil)
		})
	}
}

// writePage filters after it has cut the page, so that a page can be empty and still have a token.
func writePage[T any](w http.ResponseWriter, r *http.Request, field string, all []T, show func(T) (object, bool)) {
	const pageSize = 20
	from, _ := strconv.Atoi(r.FormValue("page_token"))
	page := object{}
	var shown []object
	for _, item := range all[from:min(from+pageSize, len(all))] {
		if details, visible := show(item); visible {
			shown = append(shown, details)
			page[field] = shown
		}
	}
	if from+pageSize < len(all) {
		page["next_page_token"] = strconv.Itoa(from + pageSize)
	}
	writeJSON(w, http.StatusOK, page)
}

// act returns the refusal, if there is one.
func (ws *Workspace) act(c *Cluster, action string, body object) Reply {
	pinned := slices.DeleteFunc(slices.Clone(ws.clusters), func(other *Cluster) bool { return !other.Pinned || other == c })
	switch {
	case strings.HasSuffix(action, "pin") && ws.demoted:
		return APIError(403, "PERMISSION_DENIED", "Only workspace admins can do this.")
	case action == "pin" && len(pinned) >= pinLimit:
		return APIError(400, "QUOTA_EXCEEDED", "Cannot have more than 100 pinned clusters.")
	case action == "permanent-delete" && c.Pinned:
		return APIError(400, "INVALID_STATE", "Cannot permanently delete a pinned cluster.")
	case action == "start" && c.State != "TERMINATED", action == "update" && c.State != "TERMINATED" && c.State != "RUNNING":
		return APIError(400, "INVALID_STATE", "Cluster "+c.ID+" is in unexpected state "+c.State+".")
	case action == "start":
		c.enter("PENDING")
	case action == "delete" && c.State != "TERMINATED":
		c.enter("TERMINATING")
	case action == "permanent-delete":
		c.gone = Deleted
	case action == "update":
		return ws.update(c, body)
	case strings.HasSuffix(action, "pin"):
		c.Pinned = action == "pin"
	}
	return nil
}

func (ws *Workspace) update(c *Cluster, body object) Reply {
	spec := maps.Clone(c.Spec)
	for path := range strings.SplitSeq(fmt.Sprint(body["update_mask"]), ",") {
		to := spec
		from, _ := body["cluster"].(object)
		if outer, inner, nested := strings.Cut(path, "."); nested {
			old, _ := spec[outer].(object)
			from, _ = from[outer].(object)
			to, path = object{}, inner
			maps.Copy(to, old)
			spec[outer] = to
		}
		if delete(to, path); from[path] != nil {
			to[path] = from[path]
		}
	}
	if spec["node_type_id"] != nil && spec["instance_pool_id"] != nil {
		return APIError(400, "INVALID_PARAMETER_VALUE", "A node type cannot be given beside a pool.")
	}
	if refusal := ws.refuseSpec(spec); refusal != nil {
		return refusal
	}
	if c.Spec = spec; c.State == "RUNNING" && c.StaleReads > 0 {
		c.lag = c.StaleReads + 1
	} else if c.State == "RUNNING" {
		c.enter("RESTARTING")
	}
	return nil
}
