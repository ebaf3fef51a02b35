version: "2"

run:
  timeout: 20m
  build-tags: [compat, bench]

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, gosec, misspell, nilerr, nolintlint, revive, unconvert]
  settings:
    misspell:
      ignore-rules: [cancelled]
    errcheck:
      exclude-functions: [(io.ReadCloser).Close, (io.Closer).Close, (net.Conn).Close]
    gosec:
      # Reading the files, and calling the URLs, that the user names is what the provider is for.
      excludes: [G304, G703, G704]
    depguard:
      rules:
        engine:
          list-mode: strict
          files: ["**/internal/wait/**", "!$test"]
          allow: [$gostd]
        probes:
          list-mode: lax
          files: ["**/internal/probe/**", "!$test"]
          allow: [terraform-provider-readiness/internal/wait]
          deny: [{ pkg: terraform-provider-readiness/, desc: probes know only the engine }]
        clouds:
          list-mode: lax
          files: ["**/internal/azure/**", "**/internal/aws/**", "!$test"]
          allow: [terraform-provider-readiness/internal/wait, terraform-provider-readiness/internal/probe]
          deny: [{ pkg: terraform-provider-readiness/, desc: imports point down only }]
        databricks:
          list-mode: lax
          files: ["**/internal/databricks/**", "!$test"]
          allow:
            - terraform-provider-readiness/internal/wait
            - terraform-provider-readiness/internal/probe
            - terraform-provider-readiness/internal/azure
          deny: [{ pkg: terraform-provider-readiness/, desc: imports point down only }]
        reader:
          list-mode: lax
          files: ["**/internal/config/**", "!$test"]
          deny: [{ pkg: terraform-provider-readiness/, desc: the reader knows no gate or service }]
        gates:
          list-mode: lax
          files: ["**/internal/gate/**", "!$test"]
          allow:
            - terraform-provider-readiness/internal/wait
            - terraform-provider-readiness/internal/probe
            - terraform-provider-readiness/internal/azure
            - terraform-provider-readiness/internal/aws
            - terraform-provider-readiness/internal/databricks
            - terraform-provider-readiness/internal/config
            - terraform-provider-readiness/internal/gate
          deny: [{ pkg: terraform-provider-readiness/, desc: imports point down only }]
        framework:
          list-mode: lax
          files: ["**/internal/**", "!**/internal/provider/**", "!$test"]
          deny: [{ pkg: github.com/hashicorp/terraform-plugin-, desc: only internal/provider knows Terraform }]
        provider:
          list-mode: lax
          files: ["**/internal/provider/**", "!$test"]
          deny:
            - { pkg: terraform-provider-readiness/internal/sim, desc: it is for tests }
            - { pkg: terraform-provider-readiness/internal/testenv, desc: it is for tests }
        command:
          list-mode: lax
          files: ["**/cmd/readiness/**", "**/internal/scan/**", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/terraform-plugin-, desc: only internal/provider knows Terraform }
            - { pkg: terraform-provider-readiness/internal/provider, desc: only internal/provider knows Terraform }
            - { pkg: terraform-provider-readiness/internal/sim, desc: it is for tests }
            - { pkg: terraform-provider-readiness/internal/testenv, desc: it is for tests }
        simulator:
          list-mode: lax
          files: ["**/internal/sim/**", "!$test"]
          deny: [{ pkg: terraform-provider-readiness/, desc: a test must not agree with itself }]
  exclusions:
    rules:
      # Tests and the simulator hold made-up credentials, seed their randomness and run programs on purpose.
      - path: (_test\.go|internal/(sim|testenv|cmd)/.*)$
        linters: [gosec]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
