# The layout that the Terraform and OpenTofu registries read. Run it through make dist or make release.
version: 2
project_name: terraform-provider-readiness

snapshot:
  version_template: "{{ .Env.VERSION }}"

# Each target compiles the EC2 client afresh. DIST_ONLY=linux_amd64 or linux_arm64 builds just one, for tests.
builds:
  - &build
    id: linux_amd64
    targets: [linux_amd64]
    skip: '{{ not (contains "linux_amd64" .Env.DIST_ONLY) }}'
    binary: "{{ .ProjectName }}_v{{ .Version }}"
    env: ["CGO_ENABLED={{ .Env.DIST_CGO }}"] # 0, except in tests
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }} -X main.address={{ .Env.ADDRESS }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: linux_arm64
    targets: [linux_arm64]
    skip: '{{ not (contains "linux_arm64" .Env.DIST_ONLY) }}'
  - <<: *build
    id: others
    targets: [darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    skip: '{{ ne .Env.DIST_ONLY "" }}'
  - &command
    <<: *build
    id: command_linux_amd64
    main: ./cmd/readiness
    binary: readiness
    ldflags: ["-s -w -X main.version={{ .Version }}"]
  - <<: *command
    id: command_linux_arm64
    targets: [linux_arm64]
    skip: '{{ not (contains "linux_arm64" .Env.DIST_ONLY) }}'
  - <<: *command
    id: command_others
    targets: [darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    skip: '{{ ne .Env.DIST_ONLY "" }}'

archives:
  - id: provider
    ids: [linux_amd64, linux_arm64, others]
    formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]
  # A registry can take any zip, or any name that ends in _OS_ARCH.zip, SHA256SUMS or SHA256SUMS.sig, for the provider's.
  # So no file of the command is a zip, not even for Windows, and none has such a name.
  - id: command
    ids: [command_linux_amd64, command_linux_arm64, command_others]
    formats: [tar.gz]
    name_template: "readiness-{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    files: [LICENSE]

# A registry takes what the sums list for the provider, so the command stays out of them.
checksum:
  ids: [provider]
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

# The command's own sums. GoReleaser writes only one checksum file, but it also signs and uploads what this step writes.
sboms:
  - id: command_sums
    artifacts: any
    documents: ["readiness-{{ .Version }}-checksums.txt"]
    cmd: sh
    # Linux may lack shasum, and macOS sha256sum.
    args: [-c, "(sha256sum readiness-*.tar.gz || shasum -a 256 readiness-*.tar.gz) >readiness-{{ .Version }}-checksums.txt"]

signs:
  - id: provider
    artifacts: checksum
    args: [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]
  - id: command
    artifacts: sbom
    signature: "${artifact}.asc"
    args: [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --armor, --output, "${signature}", --detach-sign, "${artifact}"]

release:
  extra_files: *manifest

changelog:
  disable: true
