//go:build linux && (amd64 || arm64)

package linux

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// The Landlock versions that first cover each kind of access.
const (
	abiTruncate    = 3
	abiTCP         = 4
	abiSignalScope = 6
	abiUnixPaths   = 9
	abiUDP         = 10
)

// plan is how one policy is enforced on one kernel.
type plan struct {
	Kernel
	// policy is the one asked for, but with each rw: made raw: where there can be no gate.
	policy sandbox.Policy
	filter seccomp.Filter
	// proxy points HTTP clients at the proxy, and dns lets programs resolve names themselves.
	proxy, dns bool
	// privateShm puts the call's own folders on a new /dev/shm, which vanishes with the call.
	privateShm bool
	// privateTerminals gives the call a /dev/pts of its own.
	privateTerminals bool
	// gaps names the default protections that cannot be had here.
	gaps []string
}

// fit decides how to enforce a policy. It touches nothing.
func fit(policy sandbox.Policy, kernel Kernel, explain bool) (plan, error) {
	switch {
	case policy.Off:
		return plan{Kernel: Kernel{Launches: kernel.Launches}, policy: policy}, nil
	case kernel.ABI == 0:
		return plan{}, sandbox.CannotConfine(kernel.NoLandlock)
	case explain && !kernel.brokers:
		return plan{}, fmt.Errorf("--explain cannot watch a call here: %s", kernel.NoBroker)
	}
	p := plan{Kernel: kernel, policy: policy, filter: seccomp.Filter{Trace: explain}}
	if err := cmp.Or(p.fitSockets(), p.fitWrites()); err != nil {
		return plan{}, err
	}
	if kernel.Namespaces {
		// These are mounted last, and would cover what a rule says of the machine's own.
		p.privateShm = !namesPathUnder(policy, "/dev/shm")
		p.privateProc = kernel.privateProc && !namesPathUnder(policy, "/proc")
	} else {
		p.fitWithoutNamespaces()
	}
	p.fitOwnObjects()
	return p, nil
}

// fitOwnObjects has a broker that runs anyway serve what programs take for granted.
func (p *plan) fitOwnObjects() {
	f := &p.filter
	f.OwnObjects = f.NeedsBroker()
	f.AllOpens = f.Gate && !p.privateProc && !namesPathUnder(p.policy, "/proc")
	f.Liveness = f.Gate && p.privateProc
	p.privateTerminals = p.Namespaces && p.mountsTerminals && !f.OwnObjects
}

func (p *plan) fitWrites() error {
	f := &p.filter
	if p.policy.Has(sandbox.ReadWrite) && !p.brokers {
		p.policy = withoutGate(p.policy)
		p.gaps = append(p.gaps, "there is no write gate, so rw: is raw: and a call can change git hooks "+
			"and MCP clients' settings, and read secrets, inside its writable grants")
	}
	narrowsGrant := false
	for _, rule := range p.policy.Rules {
		narrows := rule.Kind == sandbox.ReadOnly || rule.Kind == sandbox.Deny
		if (narrows || rule.Kind == sandbox.ReadWrite) && paths.WithinAny(rule.Path, p.policy.Paths(sandbox.Raw)) {
			return fmt.Errorf("--sandbox %s %w", rule, p.needsGate())
		}
		narrowsGrant = narrowsGrant || narrows && p.policy.Gates(rule.Path)
	}
	if err := p.checkGlobs(); err != nil {
		return err
	}
	if p.policy.WritesAnything() {
		f.SetID = seccomp.Refused
	}
	if p.brokers && slices.ContainsFunc(p.policy.Rules, sandbox.Rule.GrantsWriting) {
		f.SetID = seccomp.Brokered
	}
	if p.policy.Has(sandbox.ReadWrite) || p.policy.ForReads && p.brokers {
		f.Gate = true
		f.Metadata = seccomp.Brokered
		// Read-only mounts still cover what is outside the grants, and no protected file runs for its times.
		f.OpenFileTimes = p.Namespaces && !narrowsGrant
		f.OpenFileOwner = f.OpenFileTimes && !p.userNamespace // which maps only one of the user's groups
	}
	return nil
}

func withoutGate(policy sandbox.Policy) sandbox.Policy {
	policy.Rules = slices.Clone(policy.Rules)
	for i, rule := range policy.Rules {
		if rule.Kind == sandbox.ReadWrite {
			policy.Rules[i].Kind = sandbox.Raw
		}
	}
	return policy
}

// needsGate completes a sentence about something that lies where the kernel lets calls write.
func (p *plan) needsGate() error {
	if !p.brokers {
		return fmt.Errorf("lies inside a wider grant, which takes the write gate to enforce, and %s. "+
			"Grant the things beside it instead", p.NoBroker)
	}
	return errors.New("lies inside a raw: grant, which has no gate. Use rw: for that, or grant the things beside it")
}

func (p *plan) checkGlobs() error {
	for _, denied := range p.policy.Denials {
		switch {
		case denied.Glob == nil:
		case !p.brokers:
			return fmt.Errorf("--sandbox %s takes the broker to enforce, and %s. Name each path instead",
				denied.Rule, p.NoBroker)
		case slices.ContainsFunc(p.policy.Paths(sandbox.Raw), denied.Glob.ReachesInto):
			return fmt.Errorf("--sandbox %s %w", denied.Rule, p.needsGate())
		}
	}
	return nil
}

func (p *plan) fitWithoutNamespaces() {
	f := &p.filter
	f.NoNamespaces = true
	f.DenyTruncate = p.ABI < abiTruncate
	switch {
	case p.brokers:
		f.Metadata = seccomp.Brokered
	case !p.policy.WritesAnything():
		f.Metadata = seccomp.Refused
	default:
		p.gaps = append(p.gaps, "a call can change the mode, times and attributes of files outside its writable grants")
	}
	if p.ABI < abiSignalScope && p.brokers {
		f.Signal = seccomp.Brokered
	} else if p.ABI < abiSignalScope {
		p.gaps = append(p.gaps, "a call can signal the user's other processes")
	}
}

func namesPathUnder(p sandbox.Policy, dir string) bool {
	under := func(path string) bool { return paths.Within(path, dir) }
	return slices.ContainsFunc(slices.Concat(p.Spelled, p.Installed, p.Scratch, p.Paths(sandbox.Deny)), under)
}
