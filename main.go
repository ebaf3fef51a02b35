// Command terraform-provider-readiness serves the readiness provider to Terraform or OpenTofu.
package main

import (
	"flag"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-readiness/internal/probe"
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
	serve := func() tfprotov6.ProviderServer { return provider.NewServer(version, probe.SystemNetwork()) }
	if err := tf6server.Serve(address, serve, options...); err != nil {
		log.Fatal(err)
	}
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
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(230 << 20)
	}
}
