package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// compilerMeasures times mcpcc, which lies beside cli2mcp, against the compiler that it wraps,
// and a server that it writes.
func (b bench) compilerMeasures() []measure {
	const source = "docs/samples/getopt_long.c"
	wrapped := func(compiler string) []string {
		return []string{
			filepath.Join(filepath.Dir(b.ours[0]), "mcpcc"), "--mcpcc-cc", compiler, "--mcpcc-llm-mode", "best-effort",
		}
	}
	check(os.Unsetenv("OPENROUTER_API_KEY")) // no request is part of the time
	compile := []string{"-c", source, "-o", b.path("sample.o")}
	// With a step, each link is of a program that no cache has seen, as after an edit.
	edits := 0
	link := func(step int, compiler ...string) sampler {
		return func() []float64 {
			check(exec.Command("cc", compile...).Run())
			return timed(5, func() {
				edits += step
				args := []string{b.path("sample.o"), fmt.Sprintf("-Wl,--defsym=edit=%d", edits), "-o", b.path("sample")}
				check(exec.Command(compiler[0], slices.Concat(compiler[1:], args)...).Run())
			})
		}
	}
	check(os.WriteFile(b.path("empty.c"), []byte("int main(void) { return 0; }\n"), 0o600))
	build := append(wrapped("cc"), b.path("empty.c"), "-o", b.path("empty"))
	check(exec.Command(build[0], build[1:]...).Run())
	bundleServer := slices.Concat(contender{b.path("empty.mcp-server")}, b.ours[1:])
	return []measure{
		// A compiler that does nothing leaves only what mcpcc adds, which a real one's noise would hide.
		{
			name: "mcpcc -c, over true", unit: "ms", rounds: 10, ours: b.spawns(50, append(wrapped(trueProgram), compile...)...),
			refName: "true", ref: b.spawns(50, trueProgram),
		},
		{
			name:    "mcpcc link, unchanged",
			unit:    "ms",
			rounds:  7,
			ours:    link(0, wrapped("cc")...),
			refName: "cc",
			ref:     link(0, "cc"),
		},
		{
			name:    "mcpcc link, after an edit",
			unit:    "ms",
			rounds:  7,
			ours:    link(1, wrapped("cc")...),
			refName: "cc",
			ref:     link(1, "cc"),
		},
		{
			name: "bundle server: round trip", unit: "ms", rounds: 5, refName: "bare spawn", ref: b.spawns(100, b.path("empty")),
			ours: func() []float64 { return roundTrips(100, `{"argv":[]}`)(bundleServer) },
		},
		{
			name:   "bundle server: start to tools/list",
			unit:   "ms",
			rounds: 15,
			ours:   func() []float64 { return startUp()(bundleServer) },
		},
	}
}
