// Package sim plays Databricks, Entra, ARM and EC2 on loopback, from scripts.
// It shares no path or table with the product, so that a test cannot agree with itself.
package sim

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Request is what the server saw of one request.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   string
	At     time.Time
	// From tells connections apart.
	From string
}

// Step is a part of a script. It lasts for Times requests, or For a time from its first request, or else for ever.
type Step struct {
	Times int
	For   time.Duration
	// Reply is nil to let the service answer.
	Reply Reply
}

// Times is a step that lasts for a number of requests.
func Times(count int, reply Reply) Step { return Step{Times: count, Reply: reply} }

// For is a step that lasts for a time.
func For(period time.Duration, reply Reply) Step { return Step{For: period, Reply: reply} }

// Always is a step that never ends.
func Always(reply Reply) Step { return Step{Reply: reply} }

type script struct {
	route string
	steps []Step
	began time.Time
	used  int
}

func (s *script) next(now time.Time) Reply {
	for len(s.steps) > 0 {
		step := s.steps[0]
		if s.used == 0 {
			s.began = now
		}
		if (step.Times == 0 || s.used < step.Times) && (step.For == 0 || now.Sub(s.began) < step.For) {
			s.used++
			return step.Reply
		}
		s.steps, s.used = s.steps[1:], 0
	}
	return nil
}

// Server is a service whose replies a script can replace.
type Server struct {
	URL string

	mux  *http.ServeMux
	http *httptest.Server

	open atomic.Int64

	logMu    sync.Mutex
	scripts  []*script
	requests []Request
}

// NewServer starts a server with no routes. A nil configuration means plain HTTP.
func NewServer(config *tls.Config) *Server {
	s := &Server{mux: http.NewServeMux()}
	s.http = httptest.NewUnstartedServer(s)
	s.http.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.http.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		s.open.Add(map[http.ConnState]int64{http.StateNew: 1, http.StateHijacked: -1, http.StateClosed: -1}[state])
	}
	if s.http.TLS = config; config == nil {
		s.http.Start()
	} else {
		s.http.StartTLS()
	}
	s.URL = s.http.URL
	return s
}

// Close ends the server and the replies that it is still sending.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// OpenConnections counts the sockets that clients still hold.
func (s *Server) OpenConnections() int64 { return s.open.Load() }

// Address is the host and port.
func (s *Server) Address() string { return s.http.Listener.Addr().String() }

// Named is the server's URL under a DNS name.
func (s *Server) Named(name string) string { return strings.Replace(s.URL, "127.0.0.1", name, 1) }

// Script replaces replies on a route until its steps run out. A route is a part of the path, perhaps after a method:
// "/clusters/", "POST /clusters/create" or, to match the end, "/list$". For EC2 it is "Action=DescribeInstances".
// A new script replaces an old one for the same route.
func (s *Server) Script(route string, steps ...Step) {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	s.scripts = slices.DeleteFunc(s.scripts, func(old *script) bool { return old.route == route })
	s.scripts = append(s.scripts, &script{route: route, steps: steps})
}

// Requests lists what has arrived on a route. The empty route is all of them.
func (s *Server) Requests(route string) []Request {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !r.on(route) })
}

// Count is the number of requests on a route.
func (s *Server) Count(route string) int { return len(s.Requests(route)) }

func (r Request) on(route string) bool {
	if strings.HasPrefix(route, "Action=") {
		return strings.Contains(r.Body, route)
	}
	if method, part, hasMethod := strings.Cut(route, " "); hasMethod {
		return r.Method == method && r.on(part)
	}
	return strings.Contains(r.URL.Path+"$", route)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A cut request is logged as far as it came.
	r.Body = io.NopCloser(bytes.NewReader(body))
	seen := Request{Method: r.Method, URL: r.URL, Header: r.Header.Clone(), Body: string(body), At: time.Now(), From: r.RemoteAddr}

	var reply Reply
	s.logMu.Lock()
	s.requests = append(s.requests, seen)
	for _, script := range slices.Backward(s.scripts) {
		if reply == nil && seen.on(script.route) {
			reply = script.next(seen.At)
		}
	}
	s.logMu.Unlock()

	if reply == nil {
		s.mux.ServeHTTP(w, r)
	} else {
		reply(w, r, s.mux)
	}
}

// RoundTrip serves a request in memory, for tests in virtual time.
func (s *Server) RoundTrip(r *http.Request) (response *http.Response, err error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	if trace := httptrace.ContextClientTrace(r.Context()); trace != nil && trace.GotConn != nil {
		trace.GotConn(httptrace.GotConnInfo{Conn: memoryConn{remote: s.http.Listener.Addr()}})
	}
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // It is never wrapped.
			response, err = nil, io.ErrUnexpectedEOF
		} else if cause != nil {
			panic(cause)
		}
	}()
	recorder := httptest.NewRecorder()
	incoming := r.Clone(r.Context())
	incoming.URL.Path = cmp.Or(incoming.URL.Path, "/")
	if incoming.Body == nil {
		incoming.Body = http.NoBody
	}
	s.ServeHTTP(recorder, incoming)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	response = recorder.Result()
	response.Request = r
	return response, nil
}

// memoryConn tells a client that its request was sent, as a real connection would.
type memoryConn struct {
	net.Conn
	remote net.Addr
}

func (c memoryConn) RemoteAddr() net.Addr { return c.remote }

// Hosts is an in-memory network of servers.
type Hosts []*Server

// RoundTrip hands a request to the server that has its port.
func (h Hosts) RoundTrip(r *http.Request) (*http.Response, error) {
	for _, server := range h {
		if strings.HasSuffix(server.URL, ":"+r.URL.Port()) {
			return server.RoundTrip(r)
		}
	}
	return nil, errors.New("no simulated server at " + r.URL.Host)
}

// object is a JSON object.
type object = map[string]any

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // The client may have gone.
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}
