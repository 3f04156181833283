package sandbox

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
)

// Kernel is what this machine offers.
type Kernel struct {
	// ABI is the Landlock version, or 0.
	ABI int
	// NoLandlock says why ABI is 0.
	NoLandlock string
	// Namespaces is set where a call can have its own mount and process id namespaces.
	Namespaces bool
	// NoNamespaces says why it cannot.
	NoNamespaces string

	launcher      bool // the supervising launcher works here
	userNamespace bool // the other namespaces need a user namespace around them
	privateProc   bool // a new /proc can be mounted
}

// The Landlock versions that first cover each kind of access.
const (
	abiTruncate    = 3
	abiSignalScope = 6
	abiUnixPaths   = 9
)

// plan is how one policy is enforced on one kernel.
type plan struct {
	Kernel
	// mounts are applied, parents first, to a tree that is otherwise read-only.
	mounts []mount
	filter filter
	// privateShm puts the call's own folders on a new /dev/shm, which vanishes with the call.
	privateShm bool
	// gaps names the default protections that cannot be had here.
	gaps []string
	// exposed lists the trusted paths that a call can change.
	exposed []string
}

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
)

// filter says what seccomp must cover because Landlock and namespaces do not.
type filter struct {
	inet          bool // allow TCP and UDP sockets
	unixSockets   bool // allow Unix sockets, since Landlock decides where they may connect
	denyTruncate  bool
	denyMetadata  bool
	denyOtherPids bool
}

// shield is a trusted path, with the folders and links that lead to it.
type shield struct {
	name   string
	target string
	passed []string
}

// fit decides how to enforce a policy. It touches nothing.
func fit(policy Policy, shields []shield, kernel Kernel) (plan, error) {
	if policy.Off {
		return plan{Kernel: Kernel{launcher: kernel.launcher}}, nil
	}
	if kernel.ABI == 0 {
		return plan{}, fmt.Errorf("cannot confine programs: %s. To run them unconfined, add --sandbox off", kernel.NoLandlock)
	}
	p := plan{Kernel: kernel, filter: filter{inet: policy.has(Net), unixSockets: kernel.ABI >= abiUnixPaths}}
	if kernel.Namespaces {
		p.mounts = planMounts(policy, shields)
		p.privateShm = !policy.namesPathUnder("/dev/shm")
		p.privateProc = kernel.privateProc && !policy.namesPathUnder("/proc")
		return p, nil
	}
	for _, path := range policy.paths(ReadOnly) {
		if withinAny(path, policy.paths(ReadWrite)) {
			return plan{}, fmt.Errorf("--sandbox ro:%s lies inside a writable grant, which takes a mount namespace to enforce, and %s. "+
				"Grant the writable folders beside it instead", path, kernel.NoNamespaces)
		}
	}
	p.filter.denyTruncate = kernel.ABI < abiTruncate
	p.filter.denyOtherPids = true
	p.filter.denyMetadata = !policy.has(ReadWrite)
	if !p.filter.denyMetadata {
		p.gaps = append(p.gaps, "a call can change the mode, times and attributes of files outside its writable grants")
	}
	if kernel.ABI < abiSignalScope {
		p.gaps = append(p.gaps, "a call can signal the user's other processes")
	}
	for _, shield := range shields {
		if slices.ContainsFunc(shield.passed, policy.writable) {
			p.exposed = append(p.exposed, shield.name)
		}
	}
	return p, nil
}

func (p Policy) namesPathUnder(dir string) bool {
	under := func(path string) bool { return within(path, dir) }
	return slices.ContainsFunc(p.spelled, under) || slices.ContainsFunc(p.installed, under)
}

// planMounts makes the writable grants writable again, and what must not change inside them
// read-only. The folders that lead to the latter are pinned: renaming one would move it out from
// under the next call's mounts.
func planMounts(policy Policy, shields []shield) []mount {
	modes := map[string]mountMode{}
	pin := func(path string) {
		if _, taken := modes[path]; !taken && policy.writable(filepath.Dir(path)) {
			modes[path] = pinned
		}
	}
	for _, rule := range policy.Rules {
		parentWritable := filepath.Dir(rule.Path) != rule.Path && policy.writable(filepath.Dir(rule.Path))
		switch {
		case rule.Kind == ReadWrite && !parentWritable:
			modes[rule.Path] = writable
		case rule.Kind == ReadOnly && parentWritable:
			modes[rule.Path] = readOnly
		}
	}
	for _, shield := range shields {
		if policy.writable(shield.target) {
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
