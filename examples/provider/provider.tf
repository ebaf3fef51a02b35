terraform {
  required_providers {
    readiness = { source = "readiness/readiness" }
  }
}

# It reads the variables and profiles that your other providers read, so the block is usually empty.
provider "readiness" {}
