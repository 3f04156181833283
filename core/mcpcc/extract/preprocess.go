package extract

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
)

// preprocessAll returns the text of each unit. One that fails has none: raw source would show
// options that a conditional leaves out.
func (b *Build) preprocessAll(ctx context.Context, units []driver.Unit, report Report) []string {
	texts := make([]string, len(units))
	errs := make([]error, len(units))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, unit := range units {
		group.Go(func() error {
			texts[i], errs[i] = b.preprocess(ctx, unit)
			return nil
		})
	}
	_ = group.Wait()
	for i, err := range errs {
		if err != nil {
			report.Note(fmt.Sprintf("%s could not be preprocessed: %v", units[i].Path, err))
		}
	}
	return texts
}

func (b *Build) preprocess(ctx context.Context, unit driver.Unit) (string, error) {
	argv := b.Compiler.Argv(slices.Concat(unit.Flags, []string{"-E", "-w", "-x", unit.Language, unit.Path}))
	program, err := filepath.Abs(argv[0]) // the unit has a folder of its own
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, argv[1:]...)
	cmd.Dir = unit.Dir
	cmd.Stderr = &stderr
	// These would have the compiler write a dependency file again.
	cmd.Env = slices.DeleteFunc(b.Compiler.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "DEPENDENCIES_OUTPUT=") || strings.HasPrefix(pair, "SUNPRO_DEPENDENCIES=")
	})
	output, err := cmd.Output()
	if err != nil {
		line, _, _ := strings.Cut(stderr.String(), "\n")
		return "", fmt.Errorf("%w: %.200s", err, line)
	}
	return discover.Clean(withoutSystemHeaders(output)), nil
}

// withoutSystemHeaders drops the line markers, and the text of files that were entered as system
// headers. gcc also marks a system macro's expansion as such, and that must stay.
func withoutSystemHeaders(text []byte) (kept []byte) {
	inSystem := []bool{false}
	for line := range bytes.Lines(text) {
		if !bytes.HasPrefix(line, []byte("# ")) {
			if !inSystem[len(inSystem)-1] && len(bytes.TrimSpace(line)) > 0 {
				kept = append(kept, line...)
			}
			continue
		}
		const entering, returning, system = "1", "2", "3"
		switch flags := strings.Fields(string(line[bytes.LastIndexByte(line, '"')+1:])); {
		case slices.Contains(flags, entering):
			inSystem = append(inSystem, slices.Contains(flags, system))
		case slices.Contains(flags, returning) && len(inSystem) > 1:
			inSystem = inSystem[:len(inSystem)-1]
		}
	}
	return kept
}
