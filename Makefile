export CGO_ENABLED := 0

.PHONY: build test lint wasm bench

build:
	go build -trimpath -ldflags='-s -w' -o bin/ ./cmd/...

test:
	go test -timeout 30m ./...

lint:
	go vet ./...
	golangci-lint run

# The module is committed. These flags and the toolchain named in go.mod fix its bytes.
wasm:
	GOTOOLCHAIN=go$$(go list -m -f '{{.GoVersion}}') GOOS=wasip1 GOARCH=wasm \
		go build -trimpath -buildvcs=false -ldflags='-s -w -buildid=' -o plugins/builtin/help.wasm ./parsers-wasm/help
	chmod 644 plugins/builtin/help.wasm

# PEER is the command line of another wrapper; the program to wrap is appended to it.
bench: build
	go run ./testscripts/bench -server bin/cli2mcp -peer '$(PEER)'
