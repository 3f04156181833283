package sandbox

// Mechanisms names what enforces each kind of protection in one sandbox. Empty means nothing does.
type Mechanisms struct {
	Files, Truncation, Metadata, Nested     string
	Network, Listening, UnixSockets, Kernel string
	Signals, OtherProcesses, Tree, Launcher string
}

// Mechanisms says how the policy is enforced here.
func (s *Sandbox) Mechanisms() (m Mechanisms) {
	const landlock, seccomp, broker = "Landlock", "seccomp", "seccomp broker"
	if s.plan.launcher {
		m.Tree = "supervisor"
	}
	if s.Policy.Off {
		return m
	}
	f := s.plan.filter
	by := func(t treatment, otherwise string) string {
		return [...]string{allowed: otherwise, refused: seccomp, brokered: broker}[t]
	}
	from := func(abi int, otherwise string) string {
		if s.plan.ABI >= abi {
			return landlock
		}
		return otherwise
	}
	m.Files, m.Kernel, m.Launcher, m.OtherProcesses = landlock, seccomp, "launcher", seccomp
	m.Truncation, m.Metadata, m.Signals = from(abiTruncate, seccomp), by(f.metadata, ""), by(f.signal, from(abiSignalScope, ""))
	m.Network, m.Listening, m.UnixSockets = by(f.connect, landlock), by(f.listen, seccomp), by(f.connect, from(abiUnixPaths, seccomp))
	if !f.tcp {
		m.Network = seccomp
	}
	if s.plan.Namespaces {
		const mounts, pids = "read-only mounts", "pid namespace"
		m.Truncation, m.Metadata, m.Nested = from(abiTruncate, mounts), mounts, mounts
		m.Signals, m.OtherProcesses, m.Tree = pids, pids, pids
	}
	return m
}
