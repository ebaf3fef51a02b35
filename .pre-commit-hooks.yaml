# Both scan the whole repository, since the advice on a module depends on its callers. Narrow that with args.
- id: readiness-scan
  name: readiness scan
  description: Fails on a sleep that can go, or a mistake in the use of a gate. Builds the command with Go.
  language: golang
  entry: readiness scan --check
  files: \.(tf|tofu)(\.json)?$
  pass_filenames: false
- id: readiness-scan-system
  name: readiness scan
  description: The same check, with the readiness command that is on PATH.
  language: system
  entry: readiness scan --check
  files: \.(tf|tofu)(\.json)?$
  pass_filenames: false
