//go:build linux && (amd64 || arm64)

// Package linux is the sandbox's back end on Linux: a Landlock domain and a seccomp filter for every
// call, namespaces where the machine allows them, and a broker for what those cannot express.
//
// kernel.go finds what the machine offers, fit.go decides what enforces each rule, and launch.go
// applies that to a new process between clone and execve.
package linux

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/hooks"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
)

// Machine implements sandbox.Backend.
func (k Kernel) Machine() sandbox.Machine {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info)
	machine := sandbox.Machine{
		Confines: k.ABI > 0,
		Weakness: cmp.Or(k.NoNamespaces, k.NoBroker),
		Memory:   info.Totalram * uint64(info.Unit),
		Features: []sandbox.Feature{{Name: "Landlock", State: k.NoLandlock}},
	}
	if machine.Confines {
		machine.Features = []sandbox.Feature{
			{Name: "Landlock", State: fmt.Sprint("ABI ", k.ABI)},
			{Name: "Namespaces", State: cmp.Or(k.NoNamespaces, "available")},
			{Name: "Broker", State: cmp.Or(k.NoBroker, "available")},
		}
	}
	return machine
}

// confinement is a Spec that has been fitted to this kernel.
type confinement struct {
	sandbox.Spec
	plan    plan
	layout  privateLayout
	traits  sandbox.Traits
	shields []hooks.Shield
	denials []hooks.Shield
	hooks   *hooks.Set
}

// Confine implements sandbox.Backend.
func (k Kernel) Confine(spec sandbox.Spec) (sandbox.Confinement, error) {
	c := &confinement{Spec: spec, layout: newPrivateLayout(spec.Policy)}
	for _, path := range spec.Policy.SpelledDenials {
		c.denials = append(c.denials, hooks.ShieldOf(path))
	}
	writes := spec.Policy.Has(sandbox.ReadWrite)
	for i := 0; writes && i < len(spec.Trusted); i++ {
		c.shields = append(c.shields, hooks.ShieldOf(spec.Trusted[i]))
	}
	var err error
	c.plan, err = fit(spec.Policy, c.shields, k, spec.Explain)
	if err != nil {
		return nil, err
	}
	if err := c.checkDenials(); err != nil {
		return nil, err
	}
	if !c.plan.privateShm && !spec.Policy.Off {
		sweepPrivate(c.layout.parent)
	}
	if c.plan.Namespaces && writes {
		c.hooks = hooks.Find(spec.Policy)
	}
	c.traits = c.describe()
	return c, nil
}

// checkDenials refuses what fit cannot judge without the file system. With no mounts, a denied
// file is left out by granting its neighbours; a folder's names could still be listed.
func (c *confinement) checkDenials() error {
	if c.plan.Namespaces {
		return nil
	}
	for _, path := range c.Policy.Paths(sandbox.Deny) {
		isGrantedFolder := paths.WithinAny(path, c.Policy.Paths(sandbox.ReadOnly)) && paths.IsDir(path)
		overlapsBase := slices.ContainsFunc(installed.AlwaysGranted(c.Policy), func(base string) bool {
			base = paths.Resolve(base)
			return paths.Within(path, base) || paths.Within(base, path)
		})
		if isGrantedFolder || overlapsBase {
			return needsMounts(sandbox.Rule{Kind: sandbox.Deny, Path: path}, c.plan.Kernel)
		}
	}
	return nil
}

func (c *confinement) describe() sandbox.Traits {
	traits := sandbox.Traits{
		Mechanisms:      c.mechanisms(),
		Gaps:            slices.Clip(c.plan.gaps),
		Exposed:         c.plan.exposed,
		HostRules:       c.plan.brokersSockets,
		PortRules:       c.plan.brokersSockets || c.plan.ABI >= abiTCP,
		PrivatePrefixes: []string{filepath.Join(c.layout.parent, privatePrefix)},
		Shielded:        c.shielded,
	}
	if c.plan.privateShm {
		traits.PrivatePrefixes = append(traits.PrivatePrefixes, "/dev/shm/")
	}
	return traits
}

func (c *confinement) shielded() (found []string) {
	defer c.hooks.End()
	for _, shield := range slices.Concat(c.shields, c.hooks.Begin()) {
		if c.plan.Namespaces && c.Policy.Writes(shield.Target) && paths.Exists(shield.Target) {
			found = append(found, shield.Target)
		}
	}
	return found
}

func (c *confinement) Traits() sandbox.Traits { return c.traits }
