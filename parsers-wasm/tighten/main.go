// Command tighten rewrites a module that Go compiled for wasip1, in place, so that wazero loads and runs it sooner.
//
// An interpreter's time follows the number of instructions, and Go spends many on each jump and call.
// Every rewrite keeps what the module does. Some go by the names of functions, which a link with -s leaves out.
package main

import (
	"fmt"
	"os"
	"strings"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: tighten MODULE.wasm")
		os.Exit(2)
	}
	if err := tightenFile(os.Args[1]); err != nil {
		fmt.Fprintf(os.Stderr, "tighten: %s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
}

func tightenFile(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	m, err := decodeModule(data)
	if err != nil {
		return err
	}
	tighten(m)
	return os.WriteFile(path, m.encode(), 0o644)
}

func tighten(m *module) {
	compiled := len(m.functions)
	shortCalls := addPush(m)
	quickSearch := addQuickSearch(m)
	for i := range compiled {
		f := &m.functions[i]
		f.code = withoutStackCopy(directJumps(f.code))
		// The runtime is half of the code, and little of it runs.
		if strings.HasPrefix(f.name, "runtime.") {
			f.code = shortCalls.apply(f.code)
		}
		f.code = stackOffsets(twoWayBranches.apply(shortArithmetic.apply(f.code)))
		if search, found := goSearches[f.name]; found {
			f.code = append(search.trying(quickSearch), f.code...)
		}
	}
	m.data = joinSegments(m.data)
}
