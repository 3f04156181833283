package program

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// The decoders are compared with those of golang.org/x/arch, which are too large for the module.

const (
	randomInstructions = 400_000
	// testAddress is where random code is taken to be. It is not on a page boundary.
	testAddress = 0x7654_3210
)

// realCode returns the code of a Go program built for arch and, on such a machine, of some installed programs.
func realCode(t *testing.T, arch string) []segment {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\nfunc main() {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	build := exec.Command("go", "build", "-o", "program", "main.go")
	build.Dir = dir
	build.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+arch, "CGO_ENABLED=0", "GOFLAGS=", "GOTOOLCHAIN=local")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	code := []segment{textOf(t, filepath.Join(dir, "program"))}
	if runtime.GOOS == "linux" && runtime.GOARCH == arch {
		for _, name := range []string{"sh", "ls", "grep", "tar"} {
			path, err := exec.LookPath(name)
			if err != nil {
				t.Fatal(err)
			}
			code = append(code, textOf(t, path))
		}
	}
	return code
}

func textOf(t *testing.T, path string) segment {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text := file.Section(".text")
	if text == nil {
		t.Fatalf("%s has no .text", path)
	}
	data, err := text.Data()
	if err != nil {
		t.Fatal(err)
	}
	return segment{address: text.Addr, data: data, code: true}
}

// comparison counts the instructions compared, and reports one disagreement for each mnemonic.
type comparison struct {
	*testing.T
	compared int
	reported map[string]bool
}

// newComparison fails the test at its end unless that many instructions have been compared.
func newComparison(t *testing.T, atLeast int) *comparison {
	c := &comparison{T: t, reported: map[string]bool{}}
	t.Cleanup(func() {
		t.Logf("compared %d instructions", c.compared)
		if c.compared < atLeast {
			t.Errorf("want at least %d", atLeast)
		}
	})
	return c
}

// record takes what is wrong with our reading of an instruction, or "".
func (c *comparison) record(mnemonic, instruction string, code []byte, problem string) {
	c.compared++
	if problem != "" && !c.reported[mnemonic] {
		c.reported[mnemonic] = true
		c.Errorf("% x (%s): %s", code, instruction, problem)
	}
}
