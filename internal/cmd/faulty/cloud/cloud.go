// Package cloud is the folder behind the faulty provider, whose comment describes the files.
package cloud

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Variable is the environment variable that names the folder.
const Variable = "FAULTY_DIR"

// Operation is a kind of call.
type Operation string

// The operations.
const (
	Create Operation = "create"
	Read   Operation = "read"
	Update Operation = "update"
	Delete Operation = "delete"
)

// Mode is how a call fails. By default it is refused, and changes nothing.
type Mode string

const (
	// Taint takes effect, saves state and then fails. After a create, Terraform taints the resource.
	Taint Mode = "taint"
	// Land takes effect, but fails and saves no state.
	Land Mode = "land"
	// Hang changes nothing, and fails once Terraform is interrupted.
	Hang Mode = "hang"
	// Ignore reports success and changes nothing. On an update, that is a perpetual diff.
	Ignore Mode = "ignore"
)

// Fault makes calls fail until the first of its limits is reached. With no limit, it lasts.
type Fault struct {
	Error string `json:"error"`
	Mode  Mode   `json:"mode,omitempty"`
	// After is how many calls pass before it begins.
	After int `json:"after,omitempty"`
	// Calls is how many calls fail.
	Calls int `json:"calls,omitempty"`
	// Seconds sets Until at the first call that fails.
	Seconds float64   `json:"seconds,omitempty"`
	Until   time.Time `json:"until,omitzero"`
	// Seen is the provider's count of calls.
	Seen int `json:"seen,omitempty"`
}

// Thing is a faulty_thing.
type Thing struct {
	ID     *string  `json:"id" tfsdk:"id"`
	Name   string   `json:"name" tfsdk:"name"`
	Value  *string  `json:"value" tfsdk:"value"`
	Zone   *string  `json:"zone" tfsdk:"zone"`
	Secret *string  `json:"secret" tfsdk:"secret"`
	Tags   []string `json:"tags" tfsdk:"tags"`
}

// NewID differs each time, so that a replacement can exist beside the original.
func NewID(name string) *string { return new(name + "-" + rand.Text()[:8]) }

// Folder is the cloud's path.
type Folder string

// Path names a file in the folder.
func (f Folder) Path(parts ...string) string {
	return filepath.Join(string(f), filepath.Join(parts...))
}

// Text reads a file, which is empty if it is not there.
func (f Folder) Text(parts ...string) (string, error) {
	content, err := os.ReadFile(f.Path(parts...))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(content), err
}

// Write replaces a file in one step, since another process may be reading it.
func (f Folder) Write(content []byte, parts ...string) error {
	path, draft := f.Path(parts...), f.Path(rand.Text())
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(draft, content, 0o600), os.Rename(draft, path))
}

// Put stores a thing.
func (f Folder) Put(thing Thing) error {
	content, err := json.Marshal(thing)
	return errors.Join(err, f.Write(content, "things", thing.Name, *thing.ID+".json"))
}

// Get loads a thing.
func (f Folder) Get(name, id string) (thing Thing, err error) {
	content, err := os.ReadFile(f.Path("things", name, id+".json"))
	if err == nil {
		err = json.Unmarshal(content, &thing)
	}
	return thing, err
}

// Remove deletes a thing, if it is there.
func (f Folder) Remove(thing Thing) error {
	return os.RemoveAll(f.Path("things", thing.Name, *thing.ID+".json"))
}

// SetFault replaces the fault of an operation on a name.
func (f Folder) SetFault(operation Operation, name string, fault Fault) error {
	content, err := json.Marshal(fault)
	return errors.Join(err, f.Write(content, "faults", name+"."+string(operation)))
}

// Fault is the fault of an operation on a name, or nil.
func (f Folder) Fault(operation Operation, name string) (fault *Fault, err error) {
	text, err := f.Text("faults", name+"."+string(operation))
	if text != "" {
		err = json.Unmarshal([]byte(text), &fault)
	}
	return fault, err
}

var counting sync.Mutex

// strike counts a call, and returns the fault that it meets, or nil.
func (f Folder) strike(operation Operation, name string) (*Fault, error) {
	counting.Lock()
	defer counting.Unlock()
	fault, err := f.Fault(operation, name)
	if fault == nil || err != nil {
		return nil, err
	}
	fault.Seen++
	nth := fault.Seen - fault.After
	if nth == 1 && fault.Seconds > 0 {
		fault.Until = time.Now().Add(time.Duration(fault.Seconds * float64(time.Second)))
	}
	err = f.SetFault(operation, name, *fault)
	if nth < 1 || fault.Calls > 0 && nth > fault.Calls || !fault.Until.IsZero() && time.Now().After(fault.Until) {
		return nil, err
	}
	return fault, err
}

// Call runs an operation's effect as its fault allows, and says whether the provider is to save state.
func (f Folder) Call(ctx context.Context, operation Operation, name string, effect func() error) (save bool, err error) {
	fault, err := f.strike(operation, name)
	switch {
	case err != nil:
		return false, err
	case fault == nil:
		return true, errors.Join(effect(), f.log("calls", operation, name))
	case fault.Mode == Ignore:
		return true, f.log("calls", operation, name)
	}
	err = errors.Join(errors.New(fault.Error), f.log("failures", operation, name))
	switch fault.Mode {
	case Taint, Land:
		err = errors.Join(err, effect(), f.log("calls", operation, name))
	case Hang:
		<-ctx.Done()
		err = errors.Join(err, ctx.Err())
	}
	return fault.Mode == Taint, err
}

func (f Folder) log(file string, operation Operation, name string) error {
	log, err := os.OpenFile(f.Path(file), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = log.WriteString(string(operation) + " " + name + "\n")
	return errors.Join(err, log.Close())
}
