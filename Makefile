export CGO_ENABLED := 0

.PHONY: dist soak fuzz build test test-claude test-clients test-container test-install test-kernels test-login lint wasm bench

build:
	go build -trimpath -ldflags='-s -w' -o bin/ ./cmd/...

# Uncached, because the end-to-end tests build the binaries, which Go cannot see.
test:
	go test -count=1 -timeout 70m ./...

# The bridge with the real Claude Code, fresh from npm, in a network namespace that holds only a stand-in for the API.
test-claude:
	go test -tags claude -count=1 -v ./testscripts/claude

# The server with the real Codex and Gemini CLI, in the same way. CLIENTS_PREFIX names a folder to keep them in.
test-clients:
	go test -tags clients -count=1 -timeout 30m -v ./testscripts/clients

# A login at npm's oidc-provider with the official TypeScript clients. LOGIN_PREFIX names a folder to keep them in.
test-login:
	testscripts/login/run

# The sandbox tests on Debian's kernels, under qemu. ARCHES and RUN narrow them; the script has more settings.
test-kernels: export override RUN := $(value RUN)
test-kernels:
	testscripts/kernels/run

# The sandbox tests in a container, and the Containerfile's image, under Docker's default seccomp profile. Without a
# Docker engine it takes podman, and that profile's file as SECCOMP.
test-container: export override RUN := $(value RUN)
test-container:
	testscripts/container/run

# Each way to install, and the systemd unit, in a throw-away Debian root. It needs root; see docs/install.md.
test-install: dist
	testscripts/install/run

soak:
	go test -timeout 60m -count=1 -v ./testscripts -run TestSoak -soak 100000

FUZZTIME ?= 10m
fuzz:
	.ci/fuzz $(FUZZTIME)

dist: build
	.ci/dist

lint:
	go vet ./...
	golangci-lint run

# The modules are committed. These flags and the toolchain named in go.mod fix their bytes.
wasm: wasm-help wasm-manual wasm-tables

wasm-%:
	GOTOOLCHAIN=go$$(go list -m -f '{{.GoVersion}}') GOOS=wasip1 GOARCH=wasm \
		go build -trimpath -buildvcs=false -ldflags='-w -buildid=' -o plugins/builtin/$*.wasm ./parsers-wasm/$*
	go run ./parsers-wasm/tighten plugins/builtin/$*.wasm
	chmod 644 plugins/builtin/$*.wasm

# PEER is the command line of another wrapper; the program to wrap is appended to it.
bench: build
	go run ./testscripts/bench -server bin/cli2mcp -peer '$(PEER)'
