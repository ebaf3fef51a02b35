// Package linefile appends lines to a file that many waits and processes share. It never holds up its caller for long.
package linefile

import (
	"cmp"
	"errors"
	"os"
	"syscall"
	"time"
)

const (
	// Lines beyond these are dropped while the file is stuck.
	backlog = 256
	// A canceled wait must end within a second.
	timeout = 400 * time.Millisecond
)

// File is one wait's way to the file. A nil one writes nothing.
type File struct {
	lines   chan string
	failure chan error
}

// Open returns nil for an empty path.
func Open(path string) *File {
	if path == "" {
		return nil
	}
	file := &File{lines: make(chan string, backlog), failure: make(chan error, 1)}
	go func() {
		var first error
		for text := range file.lines {
			for range len(file.lines) {
				text += <-file.lines
			}
			first = cmp.Or(first, appendText(path, text))
		}
		file.failure <- first
	}()
	return file
}

// appendText opens the file each time, so that a thousand gates do not hold a thousand descriptors.
// One write keeps the lines whole.
func appendText(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	_ = file.SetWriteDeadline(time.Now().Add(timeout)) // Only a pipe or a terminal has one.
	_, err = file.WriteString(text)
	return cmp.Or(err, file.Close())
}

// Write adds a line.
func (f *File) Write(line string) {
	if f == nil {
		return
	}
	select {
	case f.lines <- line + "\n":
	default:
	}
}

// Close says why a line could not be written, if one could not.
func (f *File) Close() error {
	if f == nil {
		return nil
	}
	close(f.lines)
	select {
	case err := <-f.failure:
		return err
	case <-time.After(timeout):
		return errors.New("it is too slow, so its last lines may be missing")
	}
}
