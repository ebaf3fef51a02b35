// Command terraform-provider-readiness serves the readiness provider to Terraform or OpenTofu.
package main

import (
	"context"
	"flag"
	"log"

	framework "github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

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

	serve := func() framework.Provider { return provider.New(version, probe.SystemNetwork()) }
	if err := providerserver.Serve(context.Background(), serve, providerserver.ServeOpts{Address: address, Debug: *debug}); err != nil {
		log.Fatal(err)
	}
}
