version: "2"

run:
  timeout: 20m
  build-tags: [compat, bench]

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, gosec, misspell, nilerr, nolintlint, revive, unconvert]
  settings:
    misspell:
      ignore-rules: [cancelled] # ARM spells it both ways.
    errcheck:
      exclude-functions: [(io.ReadCloser).Close, (io.Closer).Close, (net.Conn).Close]
    gosec:
      # Reading the files, and calling the URLs, that the user names is what the provider is for.
      excludes: [G304, G703, G704]
    depguard:
      rules:
        engine:
          list-mode: strict
          files: ["**/wait/*.go", "!$test"]
          allow: [$gostd]
        leaves:
          list-mode: lax
          files:
            - "**/internal/cause/**"
            - "**/internal/linefile/**"
            - "**/internal/redact/**"
            - "**/internal/usertext/**"
            - "**/internal/scan/module/**"
            - "**/internal/apply/plan/**"
            - "**/internal/sim/**"
            - "!$test"
          allow:
            - terraform-provider-readiness/internal/usertext
          deny: [{ pkg: terraform-provider-readiness/, desc: it knows nothing else of the project }]
        messages:
          list-mode: lax
          files: ["**/internal/message/**", "!$test"]
          deny: [{ pkg: terraform-provider-readiness/internal/, desc: it knows only the engine }]
        reader:
          list-mode: lax
          files:
            - "**/internal/config/**"
            - "!$test"
          allow:
            - terraform-provider-readiness/internal/message
            - terraform-provider-readiness/internal/usertext
          deny: [{ pkg: terraform-provider-readiness/, desc: the reader knows no gate or service }]
        observations:
          list-mode: lax
          files:
            - "**/internal/observe/**"
            - "**/internal/jsonpath/**"
            - "!$test"
          allow:
            - terraform-provider-readiness/wait
            - terraform-provider-readiness/internal/message
            - terraform-provider-readiness/internal/observe
          deny: [{ pkg: terraform-provider-readiness/, desc: imports point down only }]
        requests:
          list-mode: lax
          files:
            - "**/internal/httpcall/**"
            - "**/internal/canary/**"
            - "**/internal/signin/**"
            - "!$test"
          allow:
            - terraform-provider-readiness/wait
            - terraform-provider-readiness/internal/message
            - terraform-provider-readiness/internal/observe
            - terraform-provider-readiness/internal/jsonpath
            - terraform-provider-readiness/internal/redact
            - terraform-provider-readiness/internal/usertext
            - terraform-provider-readiness/internal/httpcall
          deny: [{ pkg: terraform-provider-readiness/, desc: imports point down only }]
        trace:
          list-mode: lax
          files:
            - "**/internal/trace/**"
            - "!$test"
          deny:
            - { pkg: terraform-provider-readiness/internal/gate, desc: imports point down only }
            - { pkg: terraform-provider-readiness/internal/service, desc: imports point down only }
        apply:
          list-mode: strict
          files: ["**/internal/apply/*.go", "!$test"]
          allow:
            - $gostd
            - golang.org/x/sys/windows
            - terraform-provider-readiness/internal/apply/plan
            - terraform-provider-readiness/internal/cause
            - terraform-provider-readiness/internal/redact
            - terraform-provider-readiness/internal/trace
        services:
          list-mode: lax
          files:
            - "**/internal/service/**"
            - "!$test"
          deny:
            - { pkg: terraform-provider-readiness/internal/gate, desc: imports point down only }
            - { pkg: terraform-provider-readiness/internal/config, desc: imports point down only }
            - { pkg: terraform-provider-readiness/internal/scan, desc: imports point down only }
        clouds:
          list-mode: lax
          files:
            - "**/internal/service/azure/**"
            - "**/internal/service/aws/**"
            - "**/internal/service/endpoint/**"
            - "**/internal/service/command/**"
            - "!$test"
          deny:
            - { pkg: terraform-provider-readiness/internal/service/databricks, desc: only Databricks builds on another service }
        clients:
          list-mode: lax
          files:
            - "**/internal/service/azure/*.go"
            - "**/internal/service/databricks/*.go"
            - "!$test"
          deny:
            - { pkg: terraform-provider-readiness/internal/service/azure/, desc: a client knows none of its users }
            - { pkg: terraform-provider-readiness/internal/service/databricks/, desc: a client knows none of its users }
        gates:
          list-mode: lax
          files:
            - "**/internal/gate/**"
            - "!$test"
          deny:
            - { pkg: terraform-provider-readiness/internal/scan, desc: imports point down only }
        advice:
          list-mode: lax
          files:
            - "**/internal/scan/advice/**"
            - "!$test"
          deny:
            - { pkg: terraform-provider-readiness/internal/scan/write, desc: imports point down only }
            - { pkg: terraform-provider-readiness/internal/scan/report, desc: imports point down only }
            - { pkg: terraform-provider-readiness/internal/scan/lint, desc: imports point down only }
        terraform:
          list-mode: lax
          files: ["**/internal/**", "**/cmd/readiness/**", "!**/internal/provider/**", "!**/internal/cmd/faulty/**", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/terraform-plugin-, desc: only internal/provider knows Terraform }
            - { pkg: terraform-provider-readiness/internal/provider, desc: only internal/provider knows Terraform }
        product:
          list-mode: lax
          files:
            - "**/*.go"
            - "!**/internal/testenv/**"
            - "!**/internal/cmd/**"
            - "!**/azuretest/**"
            - "!**/dbtest/**"
            - "!**/gatetest/**"
            - "!$test"
          deny:
            - { pkg: terraform-provider-readiness/internal/sim, desc: it is for tests }
            - { pkg: terraform-provider-readiness/internal/testenv, desc: it is for tests }
            - { pkg: terraform-provider-readiness/internal/service/azure/azuretest, desc: it is for tests }
            - { pkg: terraform-provider-readiness/internal/service/databricks/dbtest, desc: it is for tests }
            - { pkg: terraform-provider-readiness/internal/gate/gatetest, desc: it is for tests }
  exclusions:
    rules:
      # Tests and the simulator hold made-up credentials, seed their randomness and run programs on purpose.
      - path: (_test\.go|/(sim|testenv|azuretest|dbtest|gatetest)/.*|internal/cmd/.*)$
        linters: [gosec]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
