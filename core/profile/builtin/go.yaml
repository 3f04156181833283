description: Go, with the modules that are on the machine
programs: [go, gofmt, golangci-lint, staticcheck]
includes: [git, gcc]
sandbox: [listen]
pass: [GOROOT, GOPATH, GOBIN, GOMODCACHE, GOENV, GOFLAGS, GOPROXY, GOPRIVATE, GONOPROXY, GONOSUMDB, GOSUMDB, GOTOOLCHAIN, GOEXPERIMENT, CGO_ENABLED]
env:
  GOCACHE: $CACHE/go-build
settings:
  - ${GOENV:-$XDG_CONFIG_HOME/go/env}
when_screened:
  GOENV: $COPIES${GOENV:-$XDG_CONFIG_HOME/go/env}
stores: # not cache/vcs, whose clones may have a login in their settings
  - ${GOMODCACHE:-$GOPATH/pkg/mod}/*.*
  - ${GOMODCACHE:-$GOPATH/pkg/mod}/cache/download
  - ~/go/pkg/mod/*.*
  - ~/go/pkg/mod/cache/download
when_fetching:
  GOPATH: $CACHE/go
  GOMODCACHE: $CACHE/go/pkg/mod
links: # or `go install` would end up in the cache, where nothing looks
  go/bin: ${GOPATH:-~/go}/bin/
everyday:
  - build -o -tags
  - test -run -v -count -race -cover -bench
  - run
  - vet
  - fmt
  - mod tidy
  - get
  - list
  - doc
  - generate
read_only: [doc, list, version, vet, mod graph, mod why]
