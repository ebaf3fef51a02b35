package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoWindow is the time in which a repeat counts as the same signal. timeout(1) signals the process, and then its group.
const echoWindow = 100 * time.Millisecond

// untilSignal cancels the context on the first SIGINT, SIGTERM or SIGHUP, so that the gate cleans up, and exits on the second.
func untilSignal(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	signals, brokenPipes := make(chan os.Signal, 2), make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Asking for it would undo nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	// Ctrl-C also ends a tee that reads the progress, and the next line must not kill us before the cleanup.
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	go func() {
		<-signals
		cancel()
		first := time.Now()
		for next := range signals {
			// A terminal that closes sends SIGHUP more than once, and nobody is asking us to hurry.
			if next != syscall.SIGHUP && time.Since(first) > echoWindow {
				os.Exit(int(exitNotReady))
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		signal.Stop(brokenPipes)
		close(signals)
	}
}
