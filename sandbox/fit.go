package sandbox

import (
	"fmt"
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

	// NoBroker says why the server cannot act on a call's behalf, or not on its sockets.
	NoBroker string

	brokers        bool // the server can be handed a call's system calls
	brokersSockets bool // it can also take hold of a call's socket
	launcher       bool // the supervising launcher works here
	userNamespace  bool // the other namespaces need a user namespace around them
	privateProc    bool // a new /proc can be mounted
}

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
	filter filter
	// proxy points HTTP clients at the proxy, and dns lets programs resolve names themselves.
	proxy, dns bool
	// privateShm puts the call's own folders on a new /dev/shm, which vanishes with the call.
	privateShm bool
	// gaps names the default protections that cannot be had here.
	gaps []string
	// exposed lists the trusted paths that a call can change.
	exposed []string
}

// filter says what seccomp must cover because Landlock and namespaces do not.
type filter struct {
	tcp, udp bool
	// anyAddress is set where nothing limits where TCP and UDP may go.
	anyAddress bool
	unix       unixSockets
	// These calls are allowed, refused, or handed to the broker.
	connect, listen, metadata, setID, signal treatment
	// trace shows the broker every path.
	trace bool
	// Without namespaces there are no read-only mounts, and other processes are in sight.
	noNamespaces, denyTruncate bool
}

type unixSockets int

const (
	noUnixSockets unixSockets = iota
	// connectedUnixSockets leaves out datagram sockets, which can send to any path without connect.
	connectedUnixSockets
	allUnixSockets
)

type treatment int

const (
	allowed treatment = iota
	refused
	brokered
)

func (f filter) needsBroker() bool {
	return f.trace || slices.Contains([]treatment{f.connect, f.listen, f.metadata, f.setID, f.signal}, brokered)
}

// fit decides how to enforce a policy. It touches nothing.
func fit(policy Policy, shields []shield, kernel Kernel, explain bool) (plan, error) {
	switch {
	case policy.Off:
		return plan{Kernel: Kernel{launcher: kernel.launcher}}, nil
	case kernel.ABI == 0:
		return plan{}, fmt.Errorf("cannot confine programs: %s. To run them unconfined, add --sandbox off", kernel.NoLandlock)
	case explain && !kernel.brokersSockets:
		return plan{}, fmt.Errorf("--explain cannot watch a call here: %s", kernel.NoBroker)
	}
	p := plan{Kernel: kernel, filter: filter{trace: explain}}
	if err := p.fitSockets(policy); err != nil {
		return plan{}, err
	}
	if policy.has(ReadWrite) {
		p.filter.setID = refused
		if kernel.brokers {
			p.filter.setID = brokered
		}
	}
	if kernel.Namespaces {
		// These are mounted last, and would cover what a rule says of the machine's own.
		p.privateShm = !policy.namesPathUnder("/dev/shm")
		p.privateProc = kernel.privateProc && !policy.namesPathUnder("/proc")
		return p, nil
	}
	return p, p.fitWithoutNamespaces(policy, shields)
}

func (p *plan) fitSockets(policy Policy) error {
	net, f := policy.network(), &p.filter
	needed := net.hosts || net.ports && p.ABI < abiTCP || policy.has(Socket) && p.ABI < abiUnixPaths
	if needed && !p.brokersSockets {
		advice := "Without it, unix: needs Landlock ABI 9, net:PORT needs ABI 4, and net works everywhere"
		if net.hosts && p.ABI >= abiTCP {
			advice = "Use --sandbox net:443 in place of the host rules"
		}
		return fmt.Errorf("the network rules cannot be enforced here: %s. %s", p.NoBroker, advice)
	}
	// For ports alone the broker is not needed, but it can say what was refused.
	if needed || p.brokersSockets && (net.ports || f.trace && !net.all) {
		f.connect = brokered
	}
	f.anyAddress = net.all
	f.tcp = policy.has(Net) || f.trace
	p.dns = net.all || net.ports && !net.hosts
	f.udp = net.all || p.dns && p.ABI >= abiUDP
	p.proxy = f.connect == brokered && f.tcp && !f.udp
	if p.ABI >= abiUnixPaths {
		f.unix = allUnixSockets
	} else if policy.has(Socket) || f.trace && f.connect == brokered {
		f.unix = connectedUnixSockets
	}
	// Seccomp cannot tell a TCP socket from a Unix one, and listen binds a port by itself.
	if f.tcp && f.unix != noUnixSockets && p.brokersSockets {
		f.listen = brokered
	} else if f.tcp {
		f.listen = refused
	}
	return nil
}

func (p *plan) fitWithoutNamespaces(policy Policy, shields []shield) error {
	for _, rule := range policy.Rules {
		if (rule.Kind == ReadOnly || rule.Kind == Deny) && withinAny(rule.Path, policy.paths(ReadWrite)) {
			return needsMounts(rule, p.Kernel)
		}
	}
	f, broker, writes := &p.filter, p.brokers, policy.has(ReadWrite)
	f.noNamespaces, f.denyTruncate = true, p.ABI < abiTruncate
	switch {
	case broker:
		f.metadata = brokered
	case !writes:
		f.metadata = refused
	default:
		p.gaps = append(p.gaps, "a call can change the mode, times and attributes of files outside its writable grants")
	}
	if p.ABI < abiSignalScope && broker {
		f.signal = brokered
	} else if p.ABI < abiSignalScope {
		p.gaps = append(p.gaps, "a call can signal the user's other processes")
	}
	if writes {
		p.gaps = append(p.gaps, "a call can change git hooks and MCP clients' settings inside its writable grants")
	}
	for _, shield := range shields {
		if slices.ContainsFunc(shield.passed, policy.Writes) {
			p.exposed = append(p.exposed, shield.name)
		}
	}
	return nil
}

func needsMounts(rule Rule, kernel Kernel) error {
	return fmt.Errorf("--sandbox %s lies inside a wider grant, which takes a mount namespace to enforce, and %s. "+
		"Grant the things beside it instead", rule, kernel.NoNamespaces)
}

func (p Policy) namesPathUnder(dir string) bool {
	under := func(path string) bool { return within(path, dir) }
	return slices.ContainsFunc(slices.Concat(p.spelled, p.installed, p.paths(Deny)), under)
}
