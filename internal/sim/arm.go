package sim

import (
	"net/http"
	"strings"
	"sync"
	"time"
)

// ARM is a resource manager behind an authority. It holds no resource until a test gives it replies.
type ARM struct {
	*Server

	mu        sync.Mutex
	routes    map[string]*script
	reads     float64 // what is left in the token bucket
	lastRead  time.Time
	throttled int
}

// ARM allows a principal 25 reads a second, with a burst of 250.
const (
	readsPerSecond = 25
	readBurst      = 250
)

// RequestID is on every reply.
const RequestID = "0f0f0f0f-request"

// NewARM starts a resource manager that accepts the authority's tokens for a scope.
func NewARM(entra *Entra, scope string) *ARM {
	arm := &ARM{Server: NewServer(TLS()), routes: map[string]*script{}}
	arm.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("x-ms-request-id", RequestID)
		if !entra.Accepts(bearer(r), scope) {
			ARMError(http.StatusUnauthorized, "InvalidAuthenticationToken",
				"The access token is invalid or has expired.")(w, r, nil)
			return
		}
		arm.replyTo(r)(w, r, nil)
	})
	return arm
}

// On gives the replies to a method and a whole path, such as "GET /operations/1". The last one repeats.
func (arm *ARM) On(route string, replies ...Reply) {
	var steps []Step
	for _, reply := range replies {
		steps = append(steps, Times(1, reply))
	}
	arm.Play(route, append(steps, Always(replies[len(replies)-1]))...)
}

// Play is On with steps.
func (arm *ARM) Play(route string, steps ...Step) {
	arm.mu.Lock()
	defer arm.mu.Unlock()
	arm.routes[strings.ToLower(route)] = &script{steps: steps}
}

// Throttled counts the reads that were over the limit.
func (arm *ARM) Throttled() int {
	arm.mu.Lock()
	defer arm.mu.Unlock()
	return arm.throttled
}

func (arm *ARM) replyTo(r *http.Request) Reply {
	arm.mu.Lock()
	defer arm.mu.Unlock()
	now := time.Now()
	if r.Method == http.MethodGet || strings.HasSuffix(r.URL.Path, "/checkAccess") {
		arm.reads, arm.lastRead = min(arm.reads+now.Sub(arm.lastRead).Seconds()*readsPerSecond, readBurst), now
		if arm.reads < 1 {
			arm.throttled++
			return Text(http.StatusTooManyRequests, `{"error":{"code":"TooManyRequests"}}`, "Retry-After", "5")
		}
		arm.reads--
	}
	if strings.HasPrefix(strings.ToLower(r.URL.Path), "/subscriptions/") && !r.URL.Query().Has("api-version") {
		return ARMError(http.StatusBadRequest, "MissingApiVersionParameter",
			"The api-version query parameter is required for all requests.")
	}
	if route := arm.routes[strings.ToLower(r.Method+" "+r.URL.Path)]; route != nil {
		if reply := route.next(now); reply != nil {
			return reply
		}
	}
	return NotFound
}

// ARMError answers as ARM does.
func ARMError(status int, code, message string) Reply {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		writeJSON(w, status, object{"error": object{"code": code, "message": message}})
	}
}

// NotFound is ARM's reply for a resource that is not there.
var NotFound = ARMError(http.StatusNotFound, "ResourceNotFound", "The resource was not found.")

// Status is an operation's reply.
func Status(word string) Reply { return Text(http.StatusOK, `{"name":"op-1","status":"`+word+`"}`) }

// Provisioning is a resource's reply.
func Provisioning(status int, word string, headers ...string) Reply {
	return Text(status, `{"name":"thing","properties":{"provisioningState":"`+word+`"}}`, headers...)
}
