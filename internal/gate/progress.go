package gate

import (
	"cmp"
	"os"
	"syscall"
	"time"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/usertext"
)

const (
	// Lines beyond these are dropped while the file is stuck, so that it cannot hold up a wait.
	progressBacklog = 256
	progressTimeout = 300 * time.Millisecond
)

// progressFile appends one wait's lines to the provider's progress_file. A nil one writes nothing.
type progressFile struct {
	path, label string
	lines       chan string
	failure     chan error
}

func (e *Environment) openProgressFile(label string) *progressFile {
	path := cmp.Or(e.settings.progressFile.Get(), usertext.Trim(os.Getenv("READINESS_PROGRESS_FILE")))
	if path == "" {
		return nil
	}
	file := &progressFile{path: path, label: label, lines: make(chan string, progressBacklog), failure: make(chan error, 1)}
	go func() {
		var first error
		for line := range file.lines {
			first = cmp.Or(first, appendLine(path, line))
		}
		file.failure <- first
	}()
	return file
}

// appendLine opens the file for each line, so that a thousand gates do not hold a thousand descriptors. One write keeps the line whole.
func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	_ = file.SetWriteDeadline(time.Now().Add(progressTimeout)) // Only a pipe or a terminal has one.
	_, err = file.WriteString(line + "\n")
	return cmp.Or(err, file.Close())
}

func (f *progressFile) write(line string) {
	if f == nil {
		return
	}
	select {
	case f.lines <- time.Now().UTC().Format(time.RFC3339) + " " + f.label + " " + line:
	default:
	}
}

// close returns a warning if a line could not be written.
func (f *progressFile) close() (warning message.Warning) {
	if f == nil {
		return warning
	}
	close(f.lines)
	select {
	case err := <-f.failure:
		if err != nil {
			return message.Warning{Summary: "The progress file cannot be written",
				Detail: message.Format("The wait was not affected: %v.", err)}
		}
	case <-time.After(progressTimeout):
	}
	return warning
}
