terraform {
  required_providers {
    aws        = { source = "hashicorp/aws" }
    databricks = { source = "databricks/databricks" }
    readiness  = { source = "readiness/readiness" }
  }
}

variable "account_id" { type = string }

variable "metastore_id" {
  type        = string
  description = "The region's metastore. The caller must be allowed to create storage credentials and external locations in it."
}

variable "bucket_prefix" {
  type        = string
  description = "Starts the buckets' names, which must be unique in all of S3."
}

locals {
  name   = "analytics"
  region = "eu-central-1"

  lake_role = "${local.name}-lake"
  lake_url  = "s3://${aws_s3_bucket.lake.bucket}/"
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
  provider    = databricks.account
  policy_type = "customer"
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

# Waits until Databricks accepts the new role, which needs its policy too.
resource "readiness_account_gate" "role" {
  host                   = "https://accounts.cloud.databricks.com"
  account_id             = var.account_id
  cross_account_role_arn = aws_iam_role.cross_account.arn
  triggers               = { role = aws_iam_role.cross_account.unique_id }
  depends_on             = [aws_iam_role_policy_attachment.cross_account]
}

# Destroyed after the workspace: holds the network until the last interface is gone.
resource "readiness_drain_gate" "network" {
  aws {
    region             = local.region
    subnet_ids         = module.vpc.private_subnets
    network_interfaces = true
  }

  triggers   = { subnets = join(",", module.vpc.private_subnets) }
  depends_on = [module.vpc, aws_iam_role_policy_attachment.cross_account]
}

resource "databricks_mws_credentials" "this" {
  provider         = databricks.account
  credentials_name = local.name
  role_arn         = aws_iam_role.cross_account.arn
  depends_on       = [readiness_account_gate.role]
}

resource "aws_s3_bucket" "root" {
  bucket = "${var.bucket_prefix}-root"
}

data "databricks_aws_bucket_policy" "root" {
  provider                 = databricks.account
  bucket                   = aws_s3_bucket.root.bucket
  databricks_e2_account_id = var.account_id
}

resource "aws_s3_bucket_policy" "root" {
  bucket = aws_s3_bucket.root.id
  policy = data.databricks_aws_bucket_policy.root.json
}

resource "databricks_mws_storage_configurations" "this" {
  provider                   = databricks.account
  account_id                 = var.account_id
  storage_configuration_name = local.name
  bucket_name                = aws_s3_bucket.root.bucket
  depends_on                 = [aws_s3_bucket_policy.root]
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
  storage_configuration_id = databricks_mws_storage_configurations.this.storage_configuration_id
  depends_on               = [readiness_drain_gate.network]
}

resource "readiness_workspace_gate" "this" {
  host     = databricks_mws_workspaces.this.workspace_url
  triggers = { workspace = databricks_mws_workspaces.this.workspace_id }
}

# Destroyed before the workspace: holds it, and its permissions, until the instances are gone.
resource "readiness_drain_gate" "compute" {
  databricks {
    host = readiness_workspace_gate.this.provider_host
  }

  aws {
    region     = local.region
    subnet_ids = module.vpc.private_subnets
  }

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

resource "databricks_metastore_assignment" "this" {
  provider     = databricks.account
  metastore_id = var.metastore_id
  workspace_id = databricks_mws_workspaces.this.workspace_id
}

resource "readiness_workspace_gate" "catalog" {
  host         = readiness_workspace_gate.this.provider_host
  checks       = ["storage_credentials", "external_locations"]
  metastore_id = databricks_metastore_assignment.this.metastore_id
  triggers     = { assignment = databricks_metastore_assignment.this.id }
}

data "aws_caller_identity" "this" {}

resource "aws_s3_bucket" "lake" {
  bucket = "${var.bucket_prefix}-lake"
}

# The role's trust policy needs this credential's external id, so the credential comes first and spells out the ARN.
resource "databricks_storage_credential" "lake" {
  name            = local.lake_role
  skip_validation = true
  aws_iam_role {
    role_arn = "arn:aws:iam::${data.aws_caller_identity.this.account_id}:role/${local.lake_role}"
  }
  depends_on = [readiness_workspace_gate.catalog]
}

data "databricks_aws_unity_catalog_assume_role_policy" "lake" {
  provider       = databricks.account
  aws_account_id = data.aws_caller_identity.this.account_id
  role_name      = local.lake_role
  external_id    = databricks_storage_credential.lake.aws_iam_role[0].external_id
}

data "databricks_aws_unity_catalog_policy" "lake" {
  provider       = databricks.account
  aws_account_id = data.aws_caller_identity.this.account_id
  role_name      = local.lake_role
  bucket_name    = aws_s3_bucket.lake.bucket
}

resource "aws_iam_role" "lake" {
  name               = local.lake_role
  assume_role_policy = data.databricks_aws_unity_catalog_assume_role_policy.lake.json
}

resource "aws_iam_role_policy" "lake" {
  role   = aws_iam_role.lake.id
  policy = data.databricks_aws_unity_catalog_policy.lake.json
}

# Waits until Databricks can reach the bucket. The location's name is plain text: a reference to it would be a cycle.
resource "readiness_workspace_gate" "lake" {
  host   = readiness_workspace_gate.this.provider_host
  checks = []

  storage {
    credential        = databricks_storage_credential.lake.name
    url               = local.lake_url
    external_location = "${local.name}-lake"
  }

  triggers   = { role = aws_iam_role.lake.unique_id }
  depends_on = [aws_iam_role_policy.lake]
}

resource "databricks_external_location" "lake" {
  name            = "${local.name}-lake"
  url             = local.lake_url
  credential_name = databricks_storage_credential.lake.name
  depends_on      = [readiness_workspace_gate.lake]
}
