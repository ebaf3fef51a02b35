resource "readiness_command_gate" "cluster" {
  command    = ["aws", "eks", "describe-cluster", "--name", aws_eks_cluster.this.name, "--output", "json"]
  state_path = "cluster.status"

  states {
    ready  = ["ACTIVE"]
    failed = ["FAILED", "DELETING"]
  }

  error_path = "cluster.health.issues[].message"
  triggers   = { created = aws_eks_cluster.this.created_at }

  failed_exit_codes = [252] # The AWS CLI's code for a mistake in the command.
}
