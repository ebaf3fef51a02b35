package usertext

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

const maxBytes = 64 << 20

// pipePatience leaves time for a password manager's prompt behind <(...).
var pipePatience = 30 * time.Second

// ReadBytes is os.ReadFile, but gives up on a pipe or a device that does not end.
func ReadBytes(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
		return readBounded(path)
	}
	var content []byte
	done := make(chan error, 1)
	go func() { // Opening a pipe blocks too, and cannot be interrupted.
		var err error
		content, err = readBounded(path)
		done <- err
	}()
	select {
	case err := <-done:
		return content, err
	case <-time.After(pipePatience):
		return nil, &fs.PathError{Op: "read", Path: path,
			Err: fmt.Errorf("it is a pipe or a device, and did not end within %s", pipePatience)}
	}
}

func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if len(content) > maxBytes {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("it has more than %d MB", maxBytes>>20)}
	}
	return content, err
}
