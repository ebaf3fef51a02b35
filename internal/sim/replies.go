package sim

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

// Reply answers in place of the service, which it may also call.
type Reply func(w http.ResponseWriter, r *http.Request, service http.Handler)

// Text answers with a fixed body. The headers are names and values in turn, where {origin} is the server's.
func Text(status int, body string, headers ...string) Reply {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Add(headers[i], strings.ReplaceAll(headers[i+1], "{origin}", "https://"+r.Host))
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// APIError answers as the Databricks API does.
func APIError(status int, code, message string) Reply {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { apiError(w, status, code, message) }
}

func apiError(w http.ResponseWriter, status int, code, message string) {
	writeJSON(w, status, object{"error_code": code, "message": message})
}

// Replies from public bug reports.
var (
	Unavailable = APIError(503, "TEMPORARILY_UNAVAILABLE",
		"The service at /api is temporarily unavailable. Please try again later.")
	NoWorkers   = APIError(400, "BAD_REQUEST", "Current organization 1234 does not have any associated worker environments")
	Throttled   = Text(429, `{"error_code":"REQUEST_LIMIT_EXCEEDED","message":"Too many requests"}`, "Retry-After", "1")
	PrivateLink = Text(302, "", "Location", "/login.html?error=private-link-validation-error:1234")
	LoginPage   = Text(200, "<!doctype html><html><head><title>Databricks - Sign In</title></head></html>", "Content-Type",
		"text/html")
	Blank = Text(200, "")
)

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }

// Reset closes the connection before the service sees the request.
func Reset(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// After lets the service act on the request, then gives another reply. After(Reset) is a lost reply.
func After(reply Reply) Reply {
	return func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		service.ServeHTTP(httptest.NewRecorder(), r)
		reply(w, r, service)
	}
}

// Echo refuses a request and quotes all of it, credentials included.
func Echo(status int) Reply {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		body, _ := io.ReadAll(r.Body)
		user, password, _ := r.BasicAuth()
		apiError(w, status, "ECHO", fmt.Sprint(string(body), " ", user, " ", password, " ", r.Header, " ", r.URL))
	}
}

// Endless sends a JSON text that never ends, in chunks of a size with a pause between them.
func Endless(chunk int, pause time.Duration, compressed bool) Reply {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		var out io.Writer = w
		if compressed {
			w.Header().Set("Content-Encoding", "gzip")
			out = gzip.NewWriter(w)
		}
		filler := []byte(strings.Repeat("a", chunk))
		for _, err := io.WriteString(out, `{"id":"`); err == nil && r.Context().Err() == nil; _, err = out.Write(filler) {
			_ = http.NewResponseController(w).Flush()
			time.Sleep(pause)
		}
	}
}

// GoogleAPIDisabled is how any of Google's APIs answers in a project that has not enabled it.
var GoogleAPIDisabled = Text(http.StatusForbidden, `{"error":{"code":403,"status":"PERMISSION_DENIED",
	"message":"IAM API has not been used in project 1 before or it is disabled.","details":[{"reason":"SERVICE_DISABLED"}]}}`)
