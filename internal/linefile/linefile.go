// Package linefile appends lines to a file that many waits and processes share. It never holds up its caller for long.
package linefile

import (
	"cmp"
	"errors"
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	// Lines beyond this many bytes are dropped while the file is stuck.
	maxBacklog = 32 << 20
	// A canceled wait must end within a second.
	timeout = 400 * time.Millisecond
)

var errTooSlow = errors.New("it is too slow, so some lines may be missing")

// File is one wait's way to the file. A nil one writes nothing.
type File struct {
	wake    chan struct{}
	failure chan error

	mu      sync.Mutex
	backlog []byte
	dropped error
}

// Open returns nil for an empty path.
func Open(path string) *File {
	if path == "" {
		return nil
	}
	file := &File{wake: make(chan struct{}, 1), failure: make(chan error, 1)}
	go func() {
		var first error
		for range file.wake {
			file.mu.Lock()
			text, dropped := file.backlog, file.dropped
			file.backlog = nil
			file.mu.Unlock()
			first = cmp.Or(first, appendText(path, text), dropped)
		}
		file.failure <- first
	}()
	return file
}

// appendText opens the file each time, so that a thousand gates do not hold a thousand descriptors.
// One write keeps the lines whole.
func appendText(path string, text []byte) error {
	if len(text) == 0 {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	if endsMidLine(file) {
		text = append([]byte{'\n'}, text...)
	}
	_ = file.SetWriteDeadline(time.Now().Add(timeout)) // Only a pipe or a terminal has one.
	_, err = file.Write(text)
	return cmp.Or(err, file.Close())
}

// endsMidLine finds a line that a full disk cut off, which would swallow the next one.
// It can also see another writer's line arrive, which costs only a blank line.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	reader, err := os.Open(file.Name())
	if err != nil {
		return false
	}
	var last [1]byte
	_, err = reader.ReadAt(last[:], info.Size()-1)
	return cmp.Or(err, reader.Close()) == nil && last[0] != '\n'
}

// Write adds a line.
func (f *File) Write(line string) {
	if f == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.backlog) < maxBacklog {
		f.backlog = append(append(f.backlog, line...), '\n')
	} else {
		f.dropped = errTooSlow
	}
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// Close says why a line could not be written, if one could not.
func (f *File) Close() error {
	if f == nil {
		return nil
	}
	close(f.wake)
	select {
	case err := <-f.failure:
		return err
	case <-time.After(timeout):
		return errTooSlow
	}
}
