//go:build linux && (amd64 || arm64)

package linux

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/hooks"
)

type mount struct {
	path string
	mode mountMode
}

type mountMode int

const (
	// pinned leaves access as it is, but a mount point cannot be renamed or removed.
	pinned mountMode = iota
	readOnly
	writable
	hidden
)

// planMounts makes the writable grants writable again, and what must not change inside them
// read-only. The folders that lead to the latter are pinned: renaming one would move it out from
// under the next call's mounts.
func planMounts(policy sandbox.Policy, shields, denials []hooks.Shield) []mount {
	modes := map[string]mountMode{}
	pin := func(path string) {
		if _, taken := modes[path]; !taken && policy.Writes(filepath.Dir(path)) {
			modes[path] = pinned
		}
	}
	for _, rule := range policy.Rules {
		parentWritable := filepath.Dir(rule.Path) != rule.Path && policy.Writes(filepath.Dir(rule.Path))
		switch {
		case rule.Kind == sandbox.ReadWrite && !parentWritable:
			modes[rule.Path] = writable
		case rule.Kind == sandbox.ReadOnly && parentWritable:
			modes[rule.Path] = readOnly
		}
	}
	for _, shield := range shields {
		if policy.Writes(shield.Target) {
			modes[shield.Target] = readOnly
		}
		for _, path := range policy.Paths(sandbox.ReadWrite) {
			if paths.Within(path, shield.Target) {
				modes[path] = readOnly
			}
		}
		for _, path := range shield.Passed {
			pin(path)
		}
	}
	for _, denial := range denials {
		maps.DeleteFunc(modes, func(path string, _ mountMode) bool { return paths.Within(path, denial.Target) })
		for _, path := range denial.Passed {
			if !policy.Denies(path) {
				pin(path)
			}
		}
		if !policy.Denies(filepath.Dir(denial.Target)) {
			modes[denial.Target] = hidden
		}
	}
	for path, mode := range maps.Clone(modes) {
		for dir := filepath.Dir(path); mode == readOnly && filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
			pin(dir)
		}
	}
	var mounts []mount
	for _, path := range slices.Sorted(maps.Keys(modes)) {
		mounts = append(mounts, mount{path, modes[path]})
	}
	return mounts
}
