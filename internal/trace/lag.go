package trace

import (
	"regexp"
	"time"

	"terraform-provider-readiness/internal/linefile"
)

// Lag is a time during which readiness apply was refused for one resource and one cause. It is a record by itself.
type Lag struct {
	// Program is the command, with its version. WriteLag sets it.
	Program string `json:"program"`
	// Resource is an address. WriteLag takes its instance keys out.
	Resource string `json:"resource"`
	// Cause is an id of our own, and never a server's text.
	Cause    string  `json:"cause"`
	Seconds  float64 `json:"seconds"`
	Attempts int     `json:"attempts"`
	// Cleared is false if the apply stopped first.
	Cleared bool `json:"cleared"`
}

// A key comes from data, such as a person's or a customer's name. One that is not closed takes the rest with it.
var instanceKey = regexp.MustCompile(`(?s)\[("([^"\\]|\\.)*"\]|\d+\]|.*)`)

// WriteLag appends a lag to a trace. It does nothing for an empty path.
func WriteLag(path, program string, lag Lag) error {
	lag.Program, lag.Resource = program, instanceKey.ReplaceAllString(lag.Resource, "")
	w := &Writer{file: linefile.Open(path), id: newID()}
	w.write(Record{Time: time.Now(), Lag: &lag})
	return w.file.Close()
}
