terraform {
  required_providers {
    aws        = { source = "hashicorp/aws" }
    databricks = { source = "databricks/databricks" }
    readiness  = { source = "readiness/readiness" }
  }
}

variable "account_id" { type = string }
variable "storage_configuration_id" { type = string }

locals {
  name   = "analytics"
  region = "eu-central-1"
}

provider "aws" { region = local.region }

provider "databricks" {
  alias      = "account"
  host       = "https://accounts.cloud.databricks.com"
  account_id = var.account_id
}

provider "databricks" { host = readiness_workspace_gate.this.provider_host }

module "vpc" {
  source = "terraform-aws-modules/vpc/aws"

  name               = local.name
  cidr               = "10.4.0.0/16"
  azs                = ["${local.region}a", "${local.region}b"]
  public_subnets     = ["10.4.0.0/24"]
  private_subnets    = ["10.4.16.0/20", "10.4.32.0/20"]
  enable_nat_gateway = true
  single_nat_gateway = true

  default_security_group_ingress = [{ self = true }]
  default_security_group_egress  = [{ cidr_blocks = "0.0.0.0/0" }]
}

data "databricks_aws_assume_role_policy" "this" {
  provider    = databricks.account
  external_id = var.account_id
}

data "databricks_aws_crossaccount_policy" "this" {
  provider = databricks.account
}

resource "aws_iam_role" "cross_account" {
  assume_role_policy = data.databricks_aws_assume_role_policy.this.json
}

resource "aws_iam_policy" "cross_account" {
  policy = data.databricks_aws_crossaccount_policy.this.json
}

resource "aws_iam_role_policy_attachment" "cross_account" {
  role       = aws_iam_role.cross_account.name
  policy_arn = aws_iam_policy.cross_account.arn
}

# Above the workspace: holds the network until the last interface is gone.
resource "readiness_drain_gate" "network" {
  aws        = { region = local.region, subnet_ids = module.vpc.private_subnets, network_interfaces = true }
  triggers   = { subnets = join(",", module.vpc.private_subnets) }
  depends_on = [module.vpc, aws_iam_role_policy_attachment.cross_account]
}

resource "databricks_mws_credentials" "this" {
  provider         = databricks.account
  credentials_name = local.name
  role_arn         = aws_iam_role.cross_account.arn
  depends_on       = [aws_iam_role_policy_attachment.cross_account]
}

resource "databricks_mws_networks" "this" {
  provider           = databricks.account
  account_id         = var.account_id
  network_name       = local.name
  vpc_id             = module.vpc.vpc_id
  subnet_ids         = module.vpc.private_subnets
  security_group_ids = [module.vpc.default_security_group_id]
}

resource "databricks_mws_workspaces" "this" {
  provider                 = databricks.account
  account_id               = var.account_id
  workspace_name           = local.name
  aws_region               = local.region
  credentials_id           = databricks_mws_credentials.this.credentials_id
  network_id               = databricks_mws_networks.this.network_id
  storage_configuration_id = var.storage_configuration_id
  depends_on               = [readiness_drain_gate.network]
}

resource "readiness_workspace_gate" "this" {
  host     = databricks_mws_workspaces.this.workspace_url
  triggers = { workspace = databricks_mws_workspaces.this.workspace_id }
}

# Below the workspace: holds it, and its permissions, until the instances are gone.
resource "readiness_drain_gate" "compute" {
  databricks = { host = readiness_workspace_gate.this.provider_host }
  aws        = { region = local.region, subnet_ids = module.vpc.private_subnets }
  triggers   = { workspace = databricks_mws_workspaces.this.workspace_id }
  depends_on = [aws_iam_role_policy_attachment.cross_account]
}

resource "databricks_instance_pool" "jobs" {
  instance_pool_name                    = "jobs"
  node_type_id                          = "m5d.large"
  min_idle_instances                    = 1
  idle_instance_autotermination_minutes = 10
  depends_on                            = [readiness_drain_gate.compute]
}
