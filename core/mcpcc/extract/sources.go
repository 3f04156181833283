package extract

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
)

// Build is the link that made a program.
type Build struct {
	Compiler driver.Compiler
	Step     *driver.Step
}

// linkedUnits lists the sources of the link line that may hold a table.
func (b *Build) linkedUnits() (units []driver.Unit) {
	for _, source := range b.Step.Sources {
		units = append(units, driver.Unit{Source: source, Flags: b.Step.Flags})
	}
	for _, input := range b.Step.Inputs {
		if extension := filepath.Ext(input); extension == ".o" || extension == ".obj" {
			units = append(units, b.unitsOf(input)...)
		}
	}
	return promising(units)
}

// promising keeps, once each, the C and C++ sources that may hold a table.
func promising(units []driver.Unit) []driver.Unit {
	slices.SortStableFunc(units, func(a, b driver.Unit) int { return strings.Compare(a.Path, b.Path) })
	units = slices.CompactFunc(units, func(a, b driver.Unit) bool { return a.Path == b.Path })
	return slices.DeleteFunc(units, func(unit driver.Unit) bool {
		return unit.Language != "c" && unit.Language != "c++" || !driver.MentionsParser(unit.Path)
	})
}

// unitsOf finds an object's source: by its sidecar, or by a name such as main.c.o, which CMake
// puts in CMakeFiles/TARGET.dir some folders below the sources.
func (b *Build) unitsOf(object string) []driver.Unit {
	if units := b.Step.ReadSidecars(object); len(units) > 0 {
		return units
	}
	source, _ := filepath.Abs(strings.TrimSuffix(object, filepath.Ext(object)))
	candidates := []string{source}
	if dir, relative, found := strings.Cut(filepath.ToSlash(source), ".dir/"); found {
		for range 4 {
			dir = filepath.Dir(dir)
			candidates = append(candidates, filepath.Join(dir, relative))
		}
	}
	if i := slices.IndexFunc(candidates, driver.IsFile); i >= 0 {
		return []driver.Unit{b.Step.Unit(candidates[i])}
	}
	return nil
}
