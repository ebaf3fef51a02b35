// Package trace writes what each wait saw as JSON Lines, for readiness report and for bug reports.
package trace

import "time"

// Version is that of the format. Fields may be added within one. A released one must stay readable.
const Version = 1

// Record is one line. It has one of Start, Attempts, End and Lag.
type Record struct {
	Version int `json:"version"`
	// Wait is the same in all the records of one wait, which those of others may come between. A lag has its own.
	Wait     string    `json:"wait"`
	Time     time.Time `json:"time"`
	Start    *Start    `json:"start,omitempty"`
	Attempts *Attempts `json:"attempts,omitempty"`
	End      *End      `json:"end,omitempty"`
	Lag      *Lag      `json:"lag,omitempty"`
}

// Start is the first record of a wait.
type Start struct {
	// Program is the provider or the command, with its version.
	Program string `json:"program"`
	// Process is random, and the same in all the waits that one provider makes in one apply.
	Process string `json:"process,omitempty"`
	// Gate is its type, such as readiness_workspace_gate.
	Gate    string   `json:"gate"`
	Name    string   `json:"name,omitempty"`
	Targets []string `json:"targets"`
	Checks  []string `json:"checks"`
	// Operation is create, update, delete or invoke.
	Operation        string  `json:"operation"`
	TimeoutSeconds   float64 `json:"timeout_seconds"`
	StableForSeconds float64 `json:"stable_for_seconds"`
	MinWaitSeconds   float64 `json:"min_wait_seconds"`
	OnFailure        string  `json:"on_failure"`
	// TrialForSeconds is when a trial stops. Its main wait has the same MinWaitSeconds.
	TrialForSeconds float64 `json:"trial_for_seconds,omitempty"`
	// Direct says of each check whether it is direct. Older traces lack it, as does a wait that asked nothing.
	Direct map[string]bool `json:"direct,omitempty"`
}

// Attempts is a run of one check's attempts that saw the same. The record's time is when the first began.
type Attempts struct {
	Check string `json:"check"`
	Count int    `json:"count"`
	// FromSeconds and ToSeconds are when the first and the last ended, from the start of the wait.
	FromSeconds float64 `json:"from_seconds"`
	ToSeconds   float64 `json:"to_seconds"`
	// Verdict is ready, pending, doubtful, failed or Throttled.
	Verdict string `json:"verdict"`
	// Words is the state that the verdict rested on, and Matched is the part of a message that a built-in rule knows.
	Words   string `json:"words,omitempty"`
	Matched string `json:"matched,omitempty"`
	// LatencyMS and Requests are those of the last attempt.
	LatencyMS int64     `json:"latency_ms"`
	Requests  []Request `json:"requests,omitempty"`
}

// Throttled is the verdict on an attempt that is neither a miss nor a pass.
const Throttled = "throttled"

// Request is one HTTP exchange. It has no path or query, no header but the request id, and no value of a body.
type Request struct {
	Method string `json:"method"`
	Host   string `json:"host"`
	// Status is zero if no whole reply came.
	Status    int    `json:"status,omitempty"`
	RequestID string `json:"request_id,omitempty"`
	LatencyMS int64  `json:"latency_ms"`
	Shape     string `json:"shape,omitempty"`
}

// Outcome is how a wait ended, before on_failure had its say.
type Outcome string

// The outcomes. NotStarted is that of a wait that lacked a credential or a setting.
const (
	Opened     Outcome = "opened"
	TimedOut   Outcome = "timed_out"
	Failed     Outcome = "failed"
	Canceled   Outcome = "canceled"
	Skipped    Outcome = "skipped"
	NotStarted Outcome = "not_started"
)

// End is the last record of a wait. One that was killed has none.
type End struct {
	Outcome       Outcome `json:"outcome"`
	WaitedSeconds float64 `json:"waited_seconds"`
	// ReadyAfterSeconds is when the gate would have opened with no min_wait, and nil if never.
	ReadyAfterSeconds *float64 `json:"ready_after_seconds"`
	MissesAfterReady  int      `json:"misses_after_ready"`
	// PassingSinceSeconds is when the checks began to pass together, and nil unless they did until the end.
	PassingSinceSeconds *float64 `json:"passing_since_seconds,omitempty"`
	// Cause is what kept the gate shut, as "CHECK: WORDS". In older traces it may say why the wait could not start.
	Cause string `json:"cause,omitempty"`
}

// Seconds is a duration as results and traces give it.
func Seconds(d time.Duration) float64 {
	return float64(d.Round(time.Millisecond).Milliseconds()) / 1000
}
