package plugins

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/cli2mcp/cli2mcp/plugins/builtin"
)

// hostArgument makes the binary act as the plugin host. The host is a process of its own because
// wazero cannot stop every guest, nor bound its tables.
const hostArgument = "--internal-plugin-host"

const guestPages = 8192 // of 64 KiB

// load tells a host which module to run, and how.
type load struct {
	Builtin string
	CodeDir string
	Compile bool
}

// HostIfAsked turns this process into the plugin host, if it was started as one. A main function
// that uses plugins calls it first.
func HostIfAsked() {
	if len(os.Args) != 2 || os.Args[1] != hostArgument {
		return
	}
	// The host is short-lived, and collecting while a module loads doubles the time that it takes.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(hostMemory / 4)
	if err := host(os.Stdin, os.Stdout); !errors.Is(err, io.EOF) {
		_ = writeFrame(os.Stdout, failureFrame, []byte(err.Error()))
	}
	os.Exit(0)
}

func receive(in io.Reader) (frameKind, []byte, error) {
	header, err := readHeader(in)
	if err != nil {
		return 0, nil, err
	}
	body, err := header.readBody(in, hostMemory/4)
	return header.Kind, body, err
}

func receiveModule(in io.Reader) (source load, module []byte, err error) {
	_, encoded, err := receive(in)
	if err != nil {
		return source, nil, err
	}
	if err := json.Unmarshal(encoded, &source); err != nil {
		return source, nil, err
	}
	_, module, err = receive(in)
	if source.Builtin != "" {
		module = builtin.Module(source.Builtin)
	}
	return source, module, err
}

// host answers requests until its input ends or the plugin fails.
func host(in io.Reader, out io.Writer) error {
	source, module, err := receiveModule(in)
	if err != nil {
		return err
	}
	// Loading overlaps with the help probe, which the parent runs meanwhile.
	code := codeCache{source.CodeDir, fmt.Sprintf("%08x", crc32.ChecksumIEEE(module))}
	compiled := code.dir != "" && (source.Compile || code.isFilled())
	var g guest
	if compiled {
		g, err = code.compile(module)
	} else {
		prepareHeap(len(module))
		g, err = newGuest(module, wazero.NewRuntimeConfigInterpreter())
	}
	if err != nil {
		return err
	}
	for {
		kind, request, err := receive(in)
		if err != nil {
			return err
		}
		if kind == compiledRequestFrame && !compiled {
			compiled = true
			g, err = code.compile(module)
			if err != nil {
				return err
			}
		}
		reply, err := g.ask(request)
		if err != nil {
			return err
		}
		if err := writeFrame(out, replyFrame, reply); err != nil {
			return err
		}
	}
}

// guest is a loaded module, from which each request gets a new instance.
type guest struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
	memory  *guestMemory
}

// codeCache keeps the machine code of one version of a module.
type codeCache struct {
	dir, version string
}

func (c codeCache) isFilled() bool {
	entries, _ := fs.Glob(os.DirFS(c.dir), c.version+"/*/*")
	return slices.ContainsFunc(entries, func(name string) bool { return !strings.HasSuffix(name, ".tmp") })
}

// compile loads the module as machine code, from the cache if it can. A cache that does not work costs only time.
func (c codeCache) compile(module []byte) (guest, error) {
	if c.dir == "" {
		return newGuest(module, wazero.NewRuntimeConfig())
	}
	c.removeOldVersions()
	own := filepath.Join(c.dir, c.version)
	cache, err := wazero.NewCompilationCacheWithDir(own)
	if err != nil {
		return newGuest(module, wazero.NewRuntimeConfig())
	}
	g, err := newGuest(module, wazero.NewRuntimeConfig().WithCompilationCache(cache))
	if err != nil {
		_ = os.RemoveAll(own) // wazero never replaces a damaged entry
		return newGuest(module, wazero.NewRuntimeConfig())
	}
	return g, nil
}

// removeOldVersions spares those written within a day, which another cli2mcp may be using.
func (c codeCache) removeOldVersions() {
	versions, _ := os.ReadDir(c.dir)
	for _, other := range versions {
		info, err := other.Info()
		if err == nil && other.Name() != c.version && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(c.dir, other.Name()))
		}
	}
}

func newGuest(module []byte, engine wazero.RuntimeConfig) (guest, error) {
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	engine = engine.WithMemoryLimitPages(guestPages).WithDebugInfoEnabled(false)
	g := guest{memory: &guestMemory{}, runtime: wazero.NewRuntimeWithConfig(ctx, engine)}
	_, err := wasi_snapshot_preview1.Instantiate(ctx, g.runtime)
	if err == nil {
		g.module, err = g.runtime.CompileModule(ctx, module)
	}
	if err != nil {
		return g, fmt.Errorf("it is not a usable WASM module: %w", err)
	}
	return g, nil
}

// ask runs a new instance, with no files, network, clock or environment.
func (g guest) ask(request []byte) ([]byte, error) {
	stdout := &boundedBuffer{limit: maxReply.Bytes}
	stderr := &boundedBuffer{limit: 1 << 20}
	stdin := bytes.NewReader(append(request, '\n'))
	config := wazero.NewModuleConfig().WithName("").WithStdin(stdin).WithStdout(stdout).WithStderr(stderr)
	ctx := experimental.WithMemoryAllocator(context.Background(), g.memory)
	instance, err := g.runtime.InstantiateModule(ctx, g.module, config)
	if err != nil {
		reason := firstLine(err.Error()) + " " + firstLine(string(stderr.data))
		return nil, fmt.Errorf("it failed: %s", strings.TrimSpace(reason))
	}
	if instance != nil {
		_ = instance.Close(context.Background())
	}
	if !json.Valid(stdout.data) {
		return nil, fmt.Errorf("its reply is not JSON: %.60q", stdout.data)
	}
	return stdout.data, nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line[:min(len(line), 200)]
}

type boundedBuffer struct {
	data  []byte
	limit int
}

// Write panics past the limit: that traps the guest, which could ignore an error.
func (b *boundedBuffer) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > b.limit {
		panic(fmt.Errorf("more than %d MiB of output", b.limit>>20))
	}
	b.data = append(b.data, data...)
	return len(data), nil
}
