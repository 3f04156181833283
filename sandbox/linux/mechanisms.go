//go:build linux && (amd64 || arm64)

package linux

import (
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

const (
	byLandlock = "Landlock"
	bySeccomp  = "seccomp"
	byBroker   = "seccomp broker"
	byMounts   = "read-only mounts"
	byPIDs     = "pid namespace"
)

// mechanisms says how the policy is enforced here.
func (c *confinement) mechanisms() sandbox.Mechanisms {
	if c.Policy.Off {
		return sandbox.Mechanisms{Tree: "supervisor"}
	}
	f := c.plan.filter
	treated := func(treatment seccomp.Treatment, otherwise string) string {
		return [...]string{seccomp.Allowed: otherwise, seccomp.Refused: bySeccomp, seccomp.Brokered: byBroker}[treatment]
	}
	landlockFrom := func(abi int, otherwise string) string {
		if c.plan.ABI >= abi {
			return byLandlock
		}
		return otherwise
	}
	m := sandbox.Mechanisms{
		Files:          byLandlock,
		Truncation:     landlockFrom(abiTruncate, bySeccomp),
		Metadata:       treated(f.Metadata, ""),
		Network:        treated(f.Connect, byLandlock),
		Listening:      treated(f.Listen, bySeccomp),
		UnixSockets:    treated(f.Connect, landlockFrom(abiUnixPaths, bySeccomp)),
		Kernel:         bySeccomp,
		Signals:        treated(f.Signal, landlockFrom(abiSignalScope, "")),
		OtherProcesses: bySeccomp,
		Tree:           "supervisor",
		Launcher:       "launcher",
	}
	if f.Gate {
		m.Nested = "write gate"
	}
	if !f.TCP {
		m.Network = bySeccomp
	}
	if c.plan.Namespaces {
		m.Truncation = landlockFrom(abiTruncate, byMounts)
		m.Metadata = byMounts
		m.Signals = byPIDs
		m.OtherProcesses = byPIDs
		m.Tree = byPIDs
	}
	return m
}
