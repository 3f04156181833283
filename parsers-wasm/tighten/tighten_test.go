package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

func TestAModuleIsShorterAndDoesTheSame(t *testing.T) {
	path := filepath.Join(t.TempDir(), "guest.wasm")
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", path, "./testdata/guest")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	original, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m, err := decodeModule(original)
	if err != nil {
		t.Fatal(err)
	}
	for name := range goSearches {
		if !slices.ContainsFunc(m.functions, func(f function) bool { return f.name == name }) {
			t.Errorf("Go no longer has %s", name)
		}
	}
	before := m.countInstructions()
	tighten(m)
	if after := m.countInstructions(); after > before*3/4 {
		t.Errorf("%d of %d instructions are left: Go's code may have changed its shape", after, before)
	}
	want := run(t, original)
	if got := run(t, m.encode()); got != want || !strings.HasSuffix(got, "square 9\n") {
		t.Errorf("it printed\n%s\nand before\n%s", got, want)
	}
}

func (m *module) countInstructions() (count int) {
	for _, f := range m.functions {
		count += len(f.code)
	}
	return count
}

func run(t *testing.T, module []byte) string {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), runtime)
	var output strings.Builder
	config := wazero.NewModuleConfig().WithStdout(&output).WithStderr(&output)
	if _, err := runtime.InstantiateWithConfig(t.Context(), module, config); err != nil {
		t.Fatalf("%v: %s", err, &output)
	}
	return output.String()
}

// No guest can put a string at the very end of its memory at will, so this calls the search itself.
func TestTheQuickSearchStaysWithinTheMemory(t *testing.T) {
	const memorySection, exportSection, page = 5, 7, 1 << 16
	m := &module{sections: []section{
		{typeSection, []byte{0}}, {functionSection, []byte{0}}, {memorySection, []byte{1, 0, 1}},
		{exportSection, []byte{1, 1, 's', 0, 0}}, {id: codeSection},
	}}
	addQuickSearch(m)
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	instance, err := runtime.Instantiate(t.Context(), m.encode())
	if err != nil {
		t.Fatal(err)
	}
	instance.Memory().WriteString(0, "xy")
	for margin := range uint64(32) {
		const length = 18
		results, err := instance.ExportedFunction("s").Call(t.Context(), page-margin-length, length, 0, 2)
		if err != nil {
			t.Fatalf("%d bytes from the end: %v", margin, err)
		}
		if got := int32(results[0]); got != -1 && (got != declined || margin > 16) {
			t.Errorf("%d bytes from the end, it gave %d", margin, got)
		}
	}
}
