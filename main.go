// Command terraform-provider-readiness serves the readiness provider to Terraform or OpenTofu.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/internal/provider"
)

// The GNUmakefile sets both. The address matters only to a debugger.
var (
	version = "dev"
	address = "localhost/dev/readiness"
)

func main() {
	debugging := flag.Bool("debug", false, "run for a debugger, and print how to attach Terraform")
	flag.Parse()

	quietenFramework()
	tuneCollector()

	var options []tf6server.ServeOpt
	if *debugging {
		options = append(options, tf6server.WithManagedDebug())
	}
	server := provider.NewServer(version, httpcall.SystemNetwork())
	stopOnSignals(server)
	if err := tf6server.Serve(address, func() tfprotov6.ProviderServer { return server }, options...); err != nil {
		log.Fatal(err)
	}
}

// stopOnSignals treats SIGTERM and SIGHUP as Ctrl-C. CI runners and closing terminals send them to the whole process group, and
// dying of one would leave a canary, or lose the state of a cluster that is being made. Terraform ends the provider when it has
// that state; if Terraform is gone, the provider ends itself.
func stopOnSignals(server provider.Server) {
	parent, interrupted, terminated := os.Getppid(), make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	signal.Notify(terminated, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Asking for it would undo nohup.
		signal.Notify(terminated, syscall.SIGHUP)
	}
	// SIGHUP kills Terraform, and the next log line to it must not kill us before the cleanup.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		<-interrupted
		server.StopEphemeralGates()
	}()
	go func() {
		<-terminated
		server.StopEphemeralGates()
		_, _ = server.StopProvider(context.Background(), &tfprotov6.StopProviderRequest{}) // It only cancels contexts.
		for range time.Tick(observe.CleanupTimeout) {
			if os.Getppid() != parent {
				os.Exit(1)
			}
		}
	}()
}

// quietenFramework stops the trace lines that it writes for every attribute of every call, unless someone asked for logs.
// Terraform would only parse and drop them.
func quietenFramework() {
	if slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TF_LOG") }) {
		return
	}
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"} {
		_ = os.Setenv(name, "OFF") // It fails only for a bad name.
	}
}

// tuneCollector collects seldom during a plan, which makes much garbage on a tiny heap, and hard once a thousand gates wait.
// Those hold about 200 MiB with their stacks. A limit much closer to that has the collector take half of the CPU.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(245 << 20)
	}
}
