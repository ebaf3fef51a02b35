# `make demo` gives this to `readiness apply`. The provider is a stand-in for a cloud, and fails as the demo tells it to.

terraform {
  required_providers {
    faulty = { source = "registry.terraform.io/readiness/faulty" }
  }
}

# Stands for an IAM role. It reports "created" before other services can use it.
resource "faulty_thing" "role" {
  name = "role"
}

# Stands for a Lambda function that runs as that role.
resource "faulty_thing" "function" {
  name  = "function"
  value = faulty_thing.role.id
}
