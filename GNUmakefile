SOURCE  := readiness/readiness
VERSION ?= 0.2.0

BINARY   := terraform-provider-readiness
ADDRESS  := registry.terraform.io/$(SOURCE)
PLATFORM := $(shell go env GOOS)_$(shell go env GOARCH)
MIRROR   := $(CURDIR)/bin/mirror
MAX_SIZE := 40000000

# Without the folder's name in what is compiled, every clone and every target shares one build cache.
export GOFLAGS := $(filter-out -trimpath,$(shell go env GOFLAGS)) -trimpath

# The command, and where make install puts it.
COMMAND := readiness$(shell go env GOEXE)
BINDIR  ?= $(HOME)/.local/bin

# More flags for go test, such as -race or -run.
TESTFLAGS ?=
# Many tests mostly wait, so more run at once than there are cores. make lint does the vetting.
GOTEST = go test -count=1 -parallel=6 -timeout=60m -vet=off

# The packages whose goroutines share memory. -race compiles all that they import again, so none imports EC2 or the Databricks SDK.
RACE ?= ./wait $(addprefix ./internal/,httpcall signin canary redact trace service/command service/azure/...)

COMPAT_TOOLS := terraform tofu terraform-oldest terragrunt pre-commit moto azurite postgresql goreleaser \
  terraform-provider-time terraform-provider-azurerm terraform-provider-aws

DIST_ONLY ?=
DIST_CGO  ?= 0
GORELEASER = releaser=$$(scripts/tool goreleaser) && \
  VERSION=$(VERSION) ADDRESS=$(ADDRESS) DIST_ONLY=$(DIST_ONLY) DIST_CGO=$(DIST_CGO) "$$releaser" release --clean --parallelism 1

tfplugindocs = scripts/docs $(1) "$$(scripts/tool terraform)" "$(MIRROR)" $(SOURCE) "$$(scripts/tool tfplugindocs)"

# Terraform and OpenTofu each look under their own registry's name.
define place
	for registry in registry.terraform.io registry.opentofu.org; do \
	  dir="$(1)/$$registry/$(SOURCE)/$(VERSION)/$(PLATFORM)"; \
	  mkdir -p "$$dir" && rm -f "$$dir"/$(BINARY)* && cp bin/$(BINARY) "$$dir/$(BINARY)_v$(VERSION)$$(go env GOEXE)" || exit; \
	done
endef

.PHONY: build install demo test test-race test-compat test-live bench fuzz lint docs check-docs check-size rename dist release

# With Git's state stamped in, a stray file or a fetched tag would change the checksum that a team's lock file holds.
build:
	go build -buildvcs=false -ldflags '-s -w -X main.version=$(VERSION) -X main.address=$(ADDRESS)' -o bin/$(BINARY) .
	go build -buildvcs=false -ldflags '-s -w -X main.version=$(VERSION)' -o bin/$(COMMAND) ./cmd/readiness
	@rm -rf "$(MIRROR)"
	@$(call place,$(MIRROR))

install: build
	@$(call place,$(HOME)/.terraform.d/plugins)
	@echo 'Installed $(VERSION). Use it with: source = "$(SOURCE)"'
	@mkdir -p "$(BINDIR)" && rm -f "$(BINDIR)/$(COMMAND)" && cp bin/$(COMMAND) "$(BINDIR)/$(COMMAND)"
	@echo "Installed the command as $(BINDIR)/$(COMMAND)."
	@case ":$$PATH:" in *":$(BINDIR):"*) ;; *) echo "That folder is not on your PATH. Add it, or choose another with BINDIR=." ;; esac

demo: build
	go build -o bin/simulator ./internal/cmd/simulator
	go build -ldflags '-s -w' -o "$(MIRROR)/registry.terraform.io/readiness/faulty/$(VERSION)/$(PLATFORM)/terraform-provider-faulty" ./internal/cmd/faulty
	@cli=$$(scripts/tool cli) && bin/simulator run scripts/demo "$$cli" "$(MIRROR)"

test:
	cli=$$(scripts/tool cli) && TF_ACC_TERRAFORM_PATH="$$cli" $(GOTEST) $(TESTFLAGS) ./...

test-race:
	cli=$$(scripts/tool cli) && TF_ACC_TERRAFORM_PATH="$$cli" $(GOTEST) -race $(TESTFLAGS) $(RACE)

# First what make test leaves out, and the tests of plans and forms, on the newest Terraform.
# Then the provider on OpenTofu, but for tests of a service's emulator.
test-compat:
	for tool in $(COMPAT_TOOLS); do scripts/tool $$tool || exit; done
	only=$$(scripts/compat-tests) && TF_ACC_TERRAFORM_PATH="$$(scripts/tool terraform)" $(GOTEST) -tags compat $$only $(TESTFLAGS)
	TF_ACC_TERRAFORM_PATH="$$(scripts/tool tofu)" $(GOTEST) -tags compat -skip 'Against(Moto|Azurite)' $(TESTFLAGS) ./internal/provider

test-live: build
	@cli=$$(scripts/tool cli) && scripts/live "$$cli" "$(MIRROR)" bin/$(COMMAND)

bench:
	scripts/tool terragrunt
	scripts/tool terraform-provider-time
	cli=$$(scripts/tool terraform) && TF_ACC_TERRAFORM_PATH="$$cli" $(GOTEST) $(TESTFLAGS) -v -tags bench ./internal/bench

FUZZTIME ?= 20s
fuzz:
	for file in $$(grep -rl --include='*_test.go' '^func Fuzz' ./*); do \
	  for target in $$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' $$file); do \
	    go test -vet=off -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$(dirname $$file) || exit; \
	  done; \
	done

lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags compat,bench ./...
	GOOS=windows go vet ./internal/service/command
	linter=$$(scripts/tool golangci-lint) && "$$linter" run ./...
	linter=$$(scripts/tool actionlint) && "$$linter"
	cli=$$(scripts/tool terraform) && CHECKPOINT_DISABLE=1 "$$cli" fmt -check -recursive -diff examples

docs: build
	$(call tfplugindocs,generate)

check-docs: docs
	$(call tfplugindocs,validate)
	@test -z "$$(git status --porcelain docs)" || { git status --short docs; echo "docs/ is stale: commit what make docs wrote"; exit 1; }

check-size: build
	@for binary in bin/$(BINARY) bin/$(COMMAND); do \
	  size=$$(wc -c <$$binary) && echo "$$binary has $$size bytes, of at most $(MAX_SIZE)." && test $$size -lt $(MAX_SIZE) || exit; \
	done

# OWNER reaches the script as a variable, so that no shell reads it.
rename:
	@scripts/rename

dist:
	$(GORELEASER) --snapshot $(if $(GPG_FINGERPRINT),,--skip=sign)
	cp terraform-registry-manifest.json dist/$(BINARY)_$(VERSION)_manifest.json

# Publishes the checked-out tag as a GitHub release. The release workflow calls it.
release:
	$(GORELEASER)
