name: Bug report
description: A gate stayed shut or opened early, or something else went wrong.
labels: [bug]
body:
  - type: markdown
    attributes:
      value: |
        If a gate is blocking you, the end of its error gives the `READINESS_SKIP` value that gets past it, where there is one.

        Anyone can read this report and its attachments. Remove secrets from what you paste.
  - type: input
    id: version
    attributes:
      label: Version
      description: The provider's, from `terraform version`, or the output of `readiness --version`.
    validations:
      required: true
  - type: input
    id: cli
    attributes:
      label: CLI
      description: Terraform, OpenTofu or the `readiness` command, with its version and your operating system.
      placeholder: Terraform 1.15.5 on Linux
    validations:
      required: true
  - type: textarea
    id: happened
    attributes:
      label: What happened
      description: What did you expect? Was the service really working at the time, and how could you tell?
    validations:
      required: true
  - type: textarea
    id: gate
    attributes:
      label: The gate's block
      description: Or the command line.
      render: hcl
    validations:
      required: true
  - type: textarea
    id: error
    attributes:
      label: The error
      description: The whole error or warning, if there was one.
      render: text
  - type: textarea
    id: trace
    attributes:
      label: The trace
      description: |
        Run again with `READINESS_TRACE_FILE=trace.log`, and drag that file here. GitHub takes `.log`, `.txt`, `.gz` and `.zip`
        files of up to 25 MB. It does not list `.jsonl`, so rename such a file.

        A trace holds the gate's targets and timing, hosts, statuses, request ids, the keys and types of each reply, and short state
        or error codes. It holds no URL path, query or error message. From `readiness apply` it holds resource addresses. Hosts,
        keys and Azure resource ids can still name your organization, so read it before you attach it.
