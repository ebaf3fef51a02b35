package main

import (
	"github.com/spf13/cobra"

	"terraform-provider-readiness/internal/probe"
)

func newWait(probe.Network) *cobra.Command {
	return &cobra.Command{Use: "wait", Short: "Run a gate without Terraform"}
}
