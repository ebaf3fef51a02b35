SOURCE  := readiness/readiness
VERSION ?= 0.1.0

BINARY   := terraform-provider-readiness
PLATFORM := $(shell go env GOOS)_$(shell go env GOARCH)
MIRROR   := $(CURDIR)/bin/mirror
# More flags for go test, such as -race or -run.
TESTFLAGS ?=
GOTEST = go test -count=1 -parallel=4 -timeout=40m $(TESTFLAGS)

# Terraform and OpenTofu each look under their own registry's name.
define place
	for registry in registry.terraform.io registry.opentofu.org; do \
	  dir="$(1)/$$registry/$(SOURCE)/$(VERSION)/$(PLATFORM)"; \
	  mkdir -p "$$dir" && rm -f "$$dir"/$(BINARY)* && cp bin/$(BINARY) "$$dir/$(BINARY)_v$(VERSION)" || exit; \
	done
endef

.PHONY: build demo test test-compat lint docs check-docs

build:
	go build -ldflags '-s -w -X main.version=$(VERSION) -X main.address=registry.terraform.io/$(SOURCE)' -o bin/$(BINARY) .
	@rm -rf "$(MIRROR)"
	@$(call place,$(MIRROR))

demo: build
	go build -o bin/simulator ./internal/cmd/simulator
	@cli=$$(scripts/tool cli) && bin/simulator run scripts/demo "$$cli" "$(MIRROR)"

test:
	cli=$$(scripts/tool cli) && TF_ACC_TERRAFORM_PATH="$$cli" $(GOTEST) ./...

test-compat:
	for tool in moto terraform-provider-time; do scripts/tool $$tool || exit; done
	for name in terraform tofu; do \
	  cli=$$(scripts/tool $$name) && TF_ACC_TERRAFORM_PATH="$$cli" $(GOTEST) -tags compat ./internal/provider || exit; \
	done

lint:
	@unformatted=$$(gofmt -l main.go internal) && test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags compat ./...
	linter=$$(scripts/tool golangci-lint) && "$$linter" run ./...

docs: build
	scripts/docs "$$(scripts/tool terraform)" "$(MIRROR)" $(SOURCE) "$$(scripts/tool tfplugindocs)"

check-docs: docs
	@test -z "$$(git status --porcelain docs)" || { git status --short docs; echo "docs/ is stale: commit what make docs wrote"; exit 1; }
