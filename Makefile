# Tools run at a pinned version, which keeps their dependencies out of go.mod.
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
GOTESTSUM     ?= go run gotest.tools/gotestsum@v1.13.0

PACKAGES    ?= ./...
TESTTIMEOUT ?= 80m
FUZZTIME    ?= 10m

.PHONY: build help demo test test-short test-gpu fuzz lint bench dist docs clean

build: ## build the three programs into bin/, and the loader hook into lib/
	packaging/build .

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

demo: build ## show a link fail, then repaired and running
	@demo/run bin

# -count=1: the test cache cannot see a change in the programs that end-to-end tests start.
test: ## run every test and list the skipped ones; LINKSHIM_TEST_NO_SKIP=1 fails on a skip
	$(GOTESTSUM) --format-hide-empty-pkg --post-run-command .ci/check-skips -- \
		-count=1 -timeout $(TESTTIMEOUT) $(TESTFLAGS) $(PACKAGES)

test-short: ## run the tests that need no toolkit and no network
	go test -short $(PACKAGES)

test-gpu: ## run the repaired programs' kernels on this machine's GPU
	test/gpu

fuzz: ## run each fuzz target for FUZZTIME
	.ci/fuzz $(FUZZTIME) $(PACKAGES)

lint: ## check formatting, Go code and scripts
	@files=$$(gofmt -l .) && test -z "$$files" || { echo "not formatted by gofmt:" $$files; exit 1; }
	go build $(PACKAGES)
	go vet $(PACKAGES)
	$(GOLANGCI_LINT) run $(PACKAGES)
	.ci/shellcheck

bench: build ## measure what linkshim costs; BENCHFLAGS=-help lists the options
	@go run ./bench $(BENCHFLAGS)

dist: ## build tar.gz, deb and rpm into dist/, for amd64 and arm64 if this machine has their gcc
	packaging/dist dist

# Through a temporary file, so that a compile error does not empty the page.
docs: ## write docs/rules.md from the rules
	go run ./cmd/linkshim rules --markdown >docs/rules.md.new || { rm -f docs/rules.md.new; exit 1; }
	mv docs/rules.md.new docs/rules.md

clean: ## remove bin/, lib/ and dist/
	rm -rf bin lib dist
