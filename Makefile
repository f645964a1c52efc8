VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX    ?= /usr/local
PLATFORMS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64
PACKAGES  ?= work

export CGO_ENABLED := 0

PROGRAMS := waypost waypost-edge waypost-control
LDFLAGS  := -X main.version=$(VERSION)
LOCALCTL := bin/dev/localctl
SHA256   := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: help run run-cluster build test race lint bench faults tools dist install clean $(LOCALCTL)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile

run: ## Start standalone on http://localhost:8080 (ARGS adds flags)
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/waypost
	@exec bin/waypost serve $(ARGS)

run-cluster: build $(LOCALCTL) ## Fetch and start MongoDB, Redis and ClickHouse, then control and the edge
	@exec $(LOCALCTL) cluster $(ARGS)

build: ## Write the three programs to bin/
	go build -ldflags '$(LDFLAGS)' -o bin/ $(PROGRAMS:%=./cmd/%)

# All tests wait for the shared engines, so those come first on a busy machine.
test: $(LOCALCTL) ## Run the tests on real engines (PACKAGES narrows them, ARGS goes to go test)
	$(LOCALCTL) with-engines nice go test -count=1 -timeout 30m $(ARGS) $(PACKAGES)

# The packages whose code starts goroutines or takes locks, and a mixed load on the built programs.
race: PACKAGES = $(sort $(dir $(shell grep -rlE --include='*.go' --exclude='*_test.go' --exclude-dir=storetest '^\s*go [a-z]|\.Go\b|AfterFunc|sync\.(RW)?Mutex' ./cmd ./control ./edge ./shared))) ./e2e/race
# The detector makes pools drop what they hold, so allocations are not counted here.
race: $(LOCALCTL) ## Run the race detector, which needs a C compiler (PACKAGES and ARGS as for test)
	CGO_ENABLED=1 $(LOCALCTL) with-engines nice go test -race -count=1 -timeout 30m -skip Allocat $(ARGS) $(PACKAGES)

lint: $(LOCALCTL) ## Run golangci-lint on both modules
	linter=$$($(LOCALCTL) fetch golangci-lint) && "$$linter" run ./... ./bench/...

bench: ## Run the load tests (BENCH chooses and tunes them)
	go run ./bench $(BENCH)

faults: ## Run the long form of the fault suite
	WAYPOST_FAULTS=long go test -count=1 -timeout 1h -v $(ARGS) ./e2e/faults/...

tools: $(LOCALCTL) ## Fetch every tool that a test can use, and name those to install by hand
	$(LOCALCTL) fetch

dist: ## Write release archives and their checksums to dist/ (PLATFORMS narrows them)
	rm -rf dist
	go build -o bin/dev/ ./deploy/notices
	set -e; for platform in $(PLATFORMS); do \
		name=waypost_$(VERSION)_$$platform; \
		GOOS=$${platform%_*} GOARCH=$${platform#*_} \
			go build -trimpath -ldflags '-s -w $(LDFLAGS)' -o dist/$$name/ $(PROGRAMS:%=./cmd/%); \
		GOOS=$${platform%_*} GOARCH=$${platform#*_} bin/dev/notices $(PROGRAMS:%=./cmd/%) > dist/$$name/NOTICES.txt; \
		cp -R $(wildcard README.md LICENSE) docs deploy/systemd dist/$$name/; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(SHA256) *.tar.gz > checksums.txt

install: build ## Copy the three programs to PREFIX/bin (/usr/local by default)
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(PROGRAMS:%=bin/%) '$(DESTDIR)$(PREFIX)/bin'

clean: ## Remove bin/ and dist/, and keep the data
	rm -rf bin dist

$(LOCALCTL):
	@go build -o $@ ./deploy/local/localctl
