// Command terraform-provider-readiness serves the readiness provider to Terraform or OpenTofu.
package main

import (
	"flag"
	"log"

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
	debug := flag.Bool("debug", false, "run for a debugger, and print how to attach Terraform")
	flag.Parse()

	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	serve := func() tfprotov6.ProviderServer { return provider.NewServer(version, probe.SystemNetwork()) }
	if err := tf6server.Serve(address, serve, options...); err != nil {
		log.Fatal(err)
	}
}
