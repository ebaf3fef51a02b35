package sim

import "net/http"

// What runs in every simulated workspace.
const (
	WarehouseID         = "0123456789abcdef"
	AppName             = "dashboard"
	ServingEndpointName = "churn-model"
)

func (ws *Workspace) serveRunning() {
	serve := func(collection, key, missingCode string, reply object) {
		ws.api("GET "+collection+"/{key}", func(w http.ResponseWriter, r *http.Request) {
			if r.PathValue("key") != key {
				apiError(w, http.StatusNotFound, missingCode, r.PathValue("key")+" does not exist.")
				return
			}
			writeJSON(w, http.StatusOK, reply)
		})
	}
	serve("/api/2.0/sql/warehouses", WarehouseID, "RESOURCE_DOES_NOT_EXIST",
		object{"id": WarehouseID, "name": "Starter", "state": "RUNNING", "health": object{"status": "HEALTHY"}})
	serve("/api/2.0/apps", AppName, "NOT_FOUND", object{"name": AppName,
		"compute_status":    object{"state": "ACTIVE", "message": "App compute is running."},
		"app_status":        object{"state": "RUNNING", "message": "App is running."},
		"active_deployment": object{"deployment_id": "1", "status": object{"state": "SUCCEEDED"}}})
	serve("/api/2.0/serving-endpoints", ServingEndpointName, "RESOURCE_DOES_NOT_EXIST", object{"name": ServingEndpointName,
		"state":  object{"ready": "READY", "config_update": "NOT_UPDATING"},
		"config": object{"served_entities": []object{{"name": "churn-1", "state": object{"deployment": "DEPLOYMENT_READY"}}}}})
}
