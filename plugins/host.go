package plugins

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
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

const (
	guestPages = 8192 // of 64 KiB
	maxReply   = 64 << 20
)

// The host reads one load and then any number of batches, and writes one answer for each request.
type (
	load struct {
		Builtin string
		Module  []byte
		CodeDir string
	}
	batch struct {
		// Compile asks for machine code, which takes longer to make than a small batch takes to interpret.
		Compile  bool
		Requests []json.RawMessage
	}
	answer struct {
		Reply   json.RawMessage `json:",omitempty"`
		Failure string          `json:",omitempty"`
	}
)

// HostIfAsked turns this process into the plugin host, if it was started as one. A main function
// that uses plugins calls it first.
func HostIfAsked() {
	if len(os.Args) != 2 || os.Args[1] != hostArgument {
		return
	}
	// The host is short-lived, and collecting while a module loads doubles the time that it takes.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(hostMemory / 4)
	if err := host(json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); !errors.Is(err, io.EOF) {
		_ = json.NewEncoder(os.Stdout).Encode(answer{Failure: err.Error()})
	}
	os.Exit(0)
}

func host(in *json.Decoder, out *json.Encoder) error {
	var source load
	if err := in.Decode(&source); err != nil {
		return err
	}
	if source.Builtin != "" {
		source.Module = builtin.Module(source.Builtin)
	}
	// Loading overlaps with the help probe, which the parent runs meanwhile.
	g, compiled := cachedGuest(source)
	var err error
	if !compiled {
		g, err = newGuest(source.Module, wazero.NewRuntimeConfigInterpreter())
	}
	for err == nil {
		var work batch
		if err := in.Decode(&work); err != nil {
			return err
		}
		if work.Compile && !compiled {
			g, err = newGuest(source.Module, wazero.NewRuntimeConfig())
			compiled = true
		}
		for i := 0; i < len(work.Requests) && err == nil; i++ {
			var reply json.RawMessage
			if reply, err = g.ask(work.Requests[i]); err == nil {
				err = out.Encode(answer{Reply: reply})
			}
		}
	}
	return err
}

type guest struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

// cachedGuest loads or makes the module's machine code. wazero never replaces a damaged entry, so
// one is removed here.
func cachedGuest(source load) (g guest, ok bool) {
	if source.CodeDir == "" {
		return g, false
	}
	cache, err := wazero.NewCompilationCacheWithDir(source.CodeDir)
	if err == nil {
		g, err = newGuest(source.Module, wazero.NewRuntimeConfig().WithCompilationCache(cache))
	}
	entries, _ := filepath.Glob(filepath.Join(source.CodeDir, "*", "*"))
	for _, entry := range entries {
		// Entries for other versions of the module would pile up too.
		if info, statErr := os.Stat(entry); statErr == nil && (err != nil || len(entries) > 1 && time.Since(info.ModTime()) > 24*time.Hour) {
			_ = os.Remove(entry)
		}
	}
	return g, err == nil
}

func newGuest(module []byte, engine wazero.RuntimeConfig) (guest, error) {
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	g := guest{runtime: wazero.NewRuntimeWithConfig(ctx, engine.WithMemoryLimitPages(guestPages).WithDebugInfoEnabled(false))}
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
func (g guest) ask(request []byte) (json.RawMessage, error) {
	stdout, stderr := &boundedBuffer{limit: maxReply}, &boundedBuffer{limit: 1 << 20}
	config := wazero.NewModuleConfig().WithName("").WithStdin(bytes.NewReader(append(request, '\n'))).WithStdout(stdout).WithStderr(stderr)
	instance, err := g.runtime.InstantiateModule(context.Background(), g.module, config)
	if err != nil {
		return nil, fmt.Errorf("it failed: %s", strings.TrimSpace(firstLine(err.Error())+" "+firstLine(string(stderr.data))))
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
