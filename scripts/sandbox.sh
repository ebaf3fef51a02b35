# shellcheck shell=bash
# Sourced. Makes $work, a temporary folder that is removed on exit, and points the CLI at the built provider alone.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

export CHECKPOINT_DISABLE=1 TF_IN_AUTOMATION=1 TF_CLI_CONFIG_FILE="$work/cli.tfrc"
cat >"$TF_CLI_CONFIG_FILE" <<EOF
provider_installation {
  filesystem_mirror {
    path = "${mirror:?}"
  }
}
EOF
