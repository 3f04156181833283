package sandbox

import (
	"maps"
	"path/filepath"
	"slices"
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

// shield is a path to protect, with the folders and links that lead to it.
type shield struct {
	name   string
	target string
	passed []string
}

func shieldOf(path string) shield {
	target, passed := trace(path)
	return shield{path, target, passed}
}

// planMounts makes the writable grants writable again, and what must not change inside them
// read-only. The folders that lead to the latter are pinned: renaming one would move it out from
// under the next call's mounts.
func planMounts(policy Policy, shields []shield) []mount {
	modes := map[string]mountMode{}
	pin := func(path string) {
		if _, taken := modes[path]; !taken && policy.Writes(filepath.Dir(path)) {
			modes[path] = pinned
		}
	}
	for _, rule := range policy.Rules {
		parentWritable := filepath.Dir(rule.Path) != rule.Path && policy.Writes(filepath.Dir(rule.Path))
		switch {
		case rule.Kind == ReadWrite && !parentWritable:
			modes[rule.Path] = writable
		case rule.Kind == ReadOnly && parentWritable:
			modes[rule.Path] = readOnly
		}
	}
	for _, shield := range shields {
		if policy.Writes(shield.target) {
			modes[shield.target] = readOnly
		}
		for _, path := range policy.paths(ReadWrite) {
			if within(path, shield.target) {
				modes[path] = readOnly
			}
		}
		for _, path := range shield.passed {
			pin(path)
		}
	}
	for _, denial := range policy.denials {
		maps.DeleteFunc(modes, func(path string, _ mountMode) bool { return within(path, denial.target) })
		for _, path := range denial.passed {
			if !policy.denies(path) {
				pin(path)
			}
		}
		if !policy.denies(filepath.Dir(denial.target)) {
			modes[denial.target] = hidden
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
