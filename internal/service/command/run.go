package command

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/usertext"
	"terraform-provider-readiness/wait"
)

const (
	// stopTime is how long a program has between being asked to stop and being killed.
	stopTime = 300 * time.Millisecond
	// lingerTime is how long its children may go on writing after it has ended.
	lingerTime = 100 * time.Millisecond
)

// cut says why a run was stopped.
type cut int

const (
	notCut cut = iota
	outOfTime
	tooMuchOutput
)

// result is one run. Its output has no byte order mark and no CRLF.
type result struct {
	// code is negative if a signal ended the program.
	code           int
	signal         string
	cut            cut
	stdout, stderr []byte
}

var errTooMuchOutput = errors.New("too much output")

// stream reads one of the program's outputs. With os/exec's own pipes, a child that keeps one open would hold the attempt.
type stream struct {
	reader, writer *os.File
	content        []byte
}

func (s *stream) read(stop context.CancelCauseFunc) {
	s.content, _ = io.ReadAll(io.LimitReader(s.reader, httpcall.MaxBodyBytes+1)) // An error is our own Close.
	if len(s.content) > httpcall.MaxBodyBytes {
		stop(errTooMuchOutput)
	}
}

func (s *stream) text() []byte {
	text := usertext.UTF8(s.content)
	if !bytes.Contains(text, []byte("\r\n")) { // ReplaceAll would copy it.
		return text
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

// run leaves no process behind.
func (p Program) run(ctx context.Context) (result, *wait.Observation) {
	dir, path, problem := p.locate()
	if problem != nil {
		return result{}, problem
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var stdout, stderr stream
	var reading sync.WaitGroup
	for _, s := range []*stream{&stdout, &stderr} {
		var err error
		if s.reader, s.writer, err = os.Pipe(); err != nil {
			return result{}, notStarted(err)
		}
		defer func() { _, _ = s.reader.Close(), s.writer.Close() }()
		reading.Go(func() { s.read(stop) })
	}

	cmd := exec.CommandContext(ctx, path, p.Args[1:]...) //nolint:gosec // Running the user's program is the point.
	cmd.Args[0], cmd.Dir, cmd.Env, cmd.WaitDelay = p.Args[0], dir, p.environment(dir), stopTime
	cmd.Stdout, cmd.Stderr = stdout.writer, stderr.writer
	runtime.LockOSThread() // Linux takes the end of the thread that started the program for ours.
	defer runtime.UnlockOSThread()
	killAll, err := startGroup(cmd)
	if err != nil && ctx.Err() != nil {
		return result{cut: outOfTime}, nil
	} else if err != nil {
		return result{}, notStarted(err)
	}
	_, _ = stdout.writer.Close(), stderr.writer.Close()
	_ = cmd.Wait() // ProcessState says how it ended.
	ran := result{code: cmd.ProcessState.ExitCode(), signal: cmd.ProcessState.String()}
	if ctx.Err() != nil {
		ran.cut = outOfTime // It may have answered our signal with a code of 0.
	}

	read := make(chan struct{})
	go func() { reading.Wait(); close(read) }()
	waitFor(read, lingerTime)
	killAll()
	waitFor(read, stopTime)
	_, _ = stdout.reader.Close(), stderr.reader.Close()
	<-read
	if errors.Is(context.Cause(ctx), errTooMuchOutput) {
		ran.cut = tooMuchOutput
	}
	ran.stdout, ran.stderr = stdout.text(), stderr.text()
	return ran, nil
}

func waitFor(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}
