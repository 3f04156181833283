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
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
	"github.com/cli2mcp/cli2mcp/sandbox/proxy"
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

// confinement is a Spec that has been fitted to this kernel. Its Policy is the one that is enforced.
type confinement struct {
	sandbox.Spec
	plan plan
	// tempParent holds the private folders where there is no mount namespace to hold them.
	tempParent    string
	traits        sandbox.Traits
	secrets       installed.SecretFinder
	alwaysGranted func() []string
	placedRules   func() []placedRule
	// roots returns what calls must trust where the proxy ends TLS.
	roots func() ([]byte, error)
}

// Confine implements sandbox.Backend.
func (k Kernel) Confine(spec sandbox.Spec) (sandbox.Confinement, error) {
	plan, err := fit(spec.Policy, k, spec.Explain)
	if err != nil {
		return nil, err
	}
	spec.Policy = plan.policy
	c := &confinement{Spec: spec, plan: plan, tempParent: installed.TempParent(spec.Policy)}
	c.alwaysGranted = sync.OnceValue(func() []string { return resolvedBase(spec.Policy) })
	c.placedRules = sync.OnceValue(func() []placedRule { return placeRules(spec.Policy) })
	c.roots = sync.OnceValues(func() ([]byte, error) { return proxy.Roots(spec.Policy, spec.Env) })
	c.traits = c.describe()
	if spec.Policy.Off {
		return c, nil
	}
	if !plan.privateShm {
		sweepPrivate(c.tempParent)
	}
	_, err = c.planUnreadable() // so that what cannot be enforced stops start-up, and not the first call
	return c, err
}

// exposed returns the trusted paths that the gate does not keep.
func (c *confinement) exposed() (found []string) {
	if !c.Policy.WritesAnything() {
		return nil
	}
	ungated := c.Policy.Ungated()
	isUngated := func(step string) bool { return paths.WithinAny(step, ungated) }
	// A toolbox trusts a name for each of its programs in each folder of PATH, so folders are traced once.
	type folder struct {
		target  string
		exposed bool
	}
	folders := map[string]folder{}
	for _, path := range c.Trusted {
		dir, name := filepath.Split(path)
		if _, known := folders[dir]; !known {
			target, passed := paths.Trace(dir)
			folders[dir] = folder{target, slices.ContainsFunc(passed, isUngated)}
		}
		target, passed := paths.TraceFrom(folders[dir].target, name, os.Readlink)
		rule, _ := c.Policy.RuleFor(target)
		if folders[dir].exposed || slices.ContainsFunc(passed, isUngated) || rule.GrantsWriting() && rule.Path == target {
			found = append(found, path)
		}
	}
	return found
}

func (c *confinement) describe() sandbox.Traits {
	traits := sandbox.Traits{
		Mechanisms:      c.mechanisms(),
		Gaps:            slices.Clip(c.plan.gaps),
		Exposed:         c.exposed(),
		HostRules:       c.plan.brokers,
		PortRules:       c.plan.brokers || c.plan.ABI >= abiTCP,
		PrivatePrefixes: []string{filepath.Join(c.tempParent, privatePrefix)},
		Gated:           c.plan.filter.Gate,
	}
	if c.plan.privateShm {
		traits.PrivatePrefixes = append(traits.PrivatePrefixes, "/dev/shm/")
	}
	return traits
}

func (c *confinement) Traits() sandbox.Traits { return c.traits }
