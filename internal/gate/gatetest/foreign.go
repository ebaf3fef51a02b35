package gatetest

import (
	"net/http"
	"strings"

	"terraform-provider-readiness/internal/sim"
)

// ForeignReplies is what proxies, gateways and load balancers send, with success and error statuses alike.
func ForeignReplies() (replies []sim.Reply) {
	for _, status := range []int{200, 201, 202, 204, 302, 401, 403, 404, 410, 502} {
		for _, body := range []string{
			"", "OK", "404 page not found", "null", `{"id":"cut`, "<html><title>Sign in</title></html>", "<h1>Not Found</h1>",
			`<?xml version="1.0"?><Error><Code>Blocked_By_Proxy</Code></Error>`,
			`{"message":"no Route matched with those values"}`, `{"statusCode":404,"message":"Resource not found"}`,
			`{"status":"ok"}`, `{"detail":"Not Found"}`, `{"error":"upstream failed"}`, `{"errors":[{"message":"blocked"}]}`,
			`{"error":{"code":404,"message":"Not found","status":"NOT_FOUND"}}`, `{"Error":{"Code":"BAD_GATEWAY"}}`,
		} {
			replies = append(replies, sim.Text(status, body))
		}
	}
	for _, location := range []string{"/login.html", "/portal", "https://other.cloud.databricks.com/portal"} {
		replies = append(replies, func(w http.ResponseWriter, r *http.Request, service http.Handler) {
			if strings.HasSuffix(location, r.URL.Path) {
				sim.Text(200, "<html><title>Welcome</title></html>")(w, r, service)
			} else {
				sim.Text(302, "", "Location", location)(w, r, service)
			}
		})
	}
	return replies
}
