package trace

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/linefile"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/redact"
	"terraform-provider-readiness/wait"
)

const (
	// A run of attempts is written after this long, so that a process that is killed loses little.
	longestRun = 30 * time.Second
	// An attempt that makes more requests keeps its last ones, on which the verdict rests.
	maxRequests = 5
)

var requestIDHeaders = []string{
	"X-Ms-Request-Id", "X-Ms-Correlation-Request-Id", "X-Databricks-Request-Id", "X-Amzn-Requestid", "X-Amz-Request-Id",
	"X-Request-Id", "Request-Id", "X-Correlation-Id",
}

// A UUID, with or without its hyphens, or an id of S3.
var idShape = regexp.MustCompile(`^([[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}|[0-9A-Z]{16})$`)

// Writer records one wait. A nil one records nothing.
type Writer struct {
	file    *linefile.File
	secrets *redact.Redactor
	id      string
	began   time.Time

	mu sync.Mutex
	// unwritten has each check's latest run of attempts.
	unwritten map[string]Record
	passing   map[string]bool
}

// Begin writes the first record. It returns nil for an empty path.
func Begin(path string, secrets *redact.Redactor, start Start) *Writer {
	if path == "" {
		return nil
	}
	w := &Writer{file: linefile.Open(path), secrets: secrets, id: newID(), began: time.Now(),
		unwritten: map[string]Record{}, passing: map[string]bool{}}
	start.Name = secrets.Clean(start.Name)
	start.Targets, start.Checks = w.cleanAll(withoutPaths(start.Targets)), w.cleanAll(start.Checks)
	direct := map[string]bool{}
	for check, is := range start.Direct {
		direct[secrets.Clean(check)] = is
	}
	start.Direct = direct
	w.write(Record{Time: w.began, Start: &start})
	return w
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

func (w *Writer) cleanAll(texts []string) []string {
	cleaned := make([]string, len(texts))
	for i, text := range texts {
		cleaned[i] = w.secrets.Clean(text)
	}
	return cleaned
}

func (w *Writer) write(record Record) {
	record.Version, record.Wait, record.Time = Version, w.id, record.Time.UTC().Round(time.Millisecond)
	line, _ := json.Marshal(record) // Its types always encode.
	w.file.Write(string(line))
}

// Attempt watches the requests that are made with the returned context. record writes them down, with what they showed.
func (w *Writer) Attempt(ctx context.Context, check string) (_ context.Context, record func(wait.Observation)) {
	if w == nil {
		return ctx, func(wait.Observation) {}
	}
	var mu sync.Mutex
	var requests []Request
	began := time.Now()
	watched := httpcall.Watch(ctx, func(request httpcall.Request, reply httpcall.Reply, latency time.Duration) {
		described := w.describe(request, reply, latency)
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests[max(len(requests)-maxRequests+1, 0):], described)
	})
	return watched, func(seen wait.Observation) {
		if errors.Is(ctx.Err(), context.Canceled) { // The wait is over, and did not count it.
			return
		}
		mu.Lock()
		defer mu.Unlock()
		ended, verdict := Seconds(time.Since(w.began)), seen.Verdict.String()
		if observe.IsThrottled(seen) {
			verdict = Throttled
		}
		w.add(began, &Attempts{
			Check: w.secrets.Clean(check), Count: 1, FromSeconds: ended, ToSeconds: ended, Verdict: verdict,
			Words: w.secrets.Clean(seen.State), Matched: w.secrets.Clean(seen.Evidence.Matched),
			LatencyMS: time.Since(began).Milliseconds(), Requests: slices.Clone(requests),
		})
	}
}

func (w *Writer) describe(request httpcall.Request, reply httpcall.Reply, latency time.Duration) Request {
	clean := w.secrets.Clean
	return Request{Method: request.Method, Host: clean(request.URL.Host),
		Status: reply.Status, RequestID: clean(requestID(reply.Header)), LatencyMS: latency.Milliseconds(),
		Shape: clean(shapeOf(reply))}
}

func requestID(header http.Header) string {
	for _, name := range requestIDHeaders {
		if id := header.Get(name); idShape.MatchString(id) || observe.IsCode(id) {
			return id
		}
	}
	return ""
}

func (w *Writer) add(began time.Time, next *Attempts) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if run, found := w.unwritten[next.Check]; found && alike(run.Attempts, next) && began.Sub(run.Time) < longestRun {
		began, next.FromSeconds, next.Count = run.Time, run.Attempts.FromSeconds, run.Attempts.Count+1
	} else if found {
		w.write(run)
	}
	w.unwritten[next.Check] = Record{Time: began, Attempts: next}
	if next.Verdict == Throttled {
		return
	}
	passes := next.Verdict == wait.Ready.String()
	if w.passing[next.Check] && !passes { // A relapse must be on record even if the process is killed now.
		w.write(w.unwritten[next.Check])
		delete(w.unwritten, next.Check)
	}
	w.passing[next.Check] = passes
}

func alike(a, b *Attempts) bool {
	return a.Verdict == b.Verdict && a.Words == b.Words && a.Matched == b.Matched &&
		slices.EqualFunc(a.Requests, b.Requests, func(x, y Request) bool { return x.Status == y.Status && x.Shape == y.Shape })
}

// Close writes the last record, and says why the file could not be written, if it could not.
func (w *Writer) Close(end End) error {
	if w == nil {
		return nil
	}
	for _, check := range slices.Sorted(maps.Keys(w.unwritten)) {
		w.write(w.unwritten[check])
	}
	end.Cause = w.secrets.Clean(end.Cause)
	w.write(Record{Time: time.Now(), End: &end})
	return w.file.Close()
}
