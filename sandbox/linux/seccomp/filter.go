//go:build linux && (amd64 || arm64)

// Package seccomp compiles the filter that covers what Landlock and namespaces do not. A call that
// a Filter does not mention is allowed.
package seccomp

import (
	"maps"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// Filter says what to do with each kind of system call. Equal filters share one compiled program.
type Filter struct {
	TCP, UDP bool
	// AnyAddress is set where nothing limits where TCP and UDP may go.
	AnyAddress bool
	Unix       UnixSockets

	// With Connect brokered, so is bind. Send is for the datagrams that name an address.
	Connect, Listen, Send, Metadata, SetID, Signal Treatment
	// HoldSockets has the broker make the sockets that it may have to act on.
	HoldSockets bool
	// OwnObjects shows the broker the calls for ptys, shared memory and unnamed files, and for the limits of
	// other processes. AllOpens adds every open, for the sake of /proc/self, and Liveness each kill with signal 0.
	OwnObjects, AllOpens, Liveness bool
	// Gate shows the broker whatever could change a file, and Reads every open and execve too.
	Gate, Reads bool
	// OpenFileTimes lets a call set the times of a file that it has open, though Metadata is brokered.
	// OpenFileOwner does the same for its group.
	OpenFileTimes, OpenFileOwner bool
	// Trace shows the broker every path.
	Trace bool
	// Without namespaces there are no read-only mounts, and other processes are in sight.
	NoNamespaces, DenyTruncate bool
}

// UnixSockets says which kinds of Unix socket a call may make, besides connected pairs.
type UnixSockets int

// The kinds.
const (
	NoUnixSockets UnixSockets = iota
	// ConnectedUnixSockets leaves out datagram sockets, which can send to any path without connect.
	ConnectedUnixSockets
	AllUnixSockets
)

// Treatment is what becomes of a kind of system call.
type Treatment int

// The treatments.
const (
	Allowed Treatment = iota
	Refused
	Brokered
)

func (t Treatment) verdict() verdict {
	return [...]verdict{Allowed: allow, Refused: denied, Brokered: notify}[t]
}

// NeedsBroker reports whether the filter hands any call to the server.
func (f Filter) NeedsBroker() bool {
	treatments := []Treatment{f.Connect, f.Listen, f.Metadata, f.SetID, f.Signal}
	return f.Trace || f.Gate || f.Reads || slices.Contains(treatments, Brokered)
}

var compiled sync.Map // of Filter to *unix.SockFprog

// Program returns the filter as the kernel takes it.
func (f Filter) Program() *unix.SockFprog {
	if known, ok := compiled.Load(f); ok {
		return known.(*unix.SockFprog)
	}
	code := assemble(f.rules())
	program := &unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	compiled.Store(f, program)
	return program
}

// AllowAll is a program that filters nothing, for trying what the kernel offers.
func AllowAll() *unix.SockFprog { return &unix.SockFprog{Len: 1, Filter: new(allow.instruction())} }

func (f Filter) rules() callRules {
	rules := callRules{}
	rules.addAll(absentCalls, always(absent))
	rules.addAll(deniedCalls, always(denied))
	// A new user namespace opens much of the kernel to an unprivileged process.
	rules.addAll([]uint32{unix.SYS_CLONE, unix.SYS_UNSHARE}, when(denied, hasBits(0, unix.CLONE_NEWUSER)))
	rules.denyRequests(unix.TIOCSTI, unix.TIOCLINUX)
	if f.OwnObjects {
		rules.denyRequests(unix.TIOCGPTPEER) // programs then open the pty by its name, which the broker sees
	}
	if f.NeedsBroker() {
		// Once the server's listener is closed, a newer one could let the brokered calls through.
		rules.add(unix.SYS_SECCOMP, when(denied, hasBits(1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)))
		// The broker could not read a process that made itself undumpable, as gpg does. No call dumps core anyway.
		rules.add(unix.SYS_PRCTL, when(pretend, equals(0, unix.PR_SET_DUMPABLE), equals(1, 0)))
	}
	f.addFileRules(rules)
	f.addProcessRules(rules)
	f.addSocketRules(rules)
	return rules
}

func (r callRules) denyRequests(requests ...uint32) {
	for _, request := range requests {
		r.add(unix.SYS_IOCTL, when(denied, equals(1, request)))
	}
}

func (f Filter) addFileRules(rules callRules) {
	for number, call := range FileCalls {
		f.addFileCallRules(rules, number, call)
	}
	if f.Metadata != Allowed {
		rules.addAll(newMetadataCalls, always(absent))
	}
	if f.Metadata != Allowed && !f.OpenFileTimes {
		rules.addAll(oldTimeCalls, always(absent))
	}
	if f.NoNamespaces || f.Gate && !f.OpenFileTimes {
		rules.denyRequests(inodeRequests...)
	}
}

func (f Filter) addProcessRules(rules callRules) {
	const (
		fioSetOwn        = 0x8901
		ioprioWhoProcess = 1
	)
	if f.Signal != Allowed {
		rules.addAll(SignalCalls, always(f.Signal.verdict()))
		rules.add(unix.SYS_PIDFD_SEND_SIGNAL, always(absent))
		// The owner of a descriptor is sent a signal of the caller's choice.
		rules.add(unix.SYS_FCNTL, when(denied, equals(1, unix.F_SETOWN)), when(denied, equals(1, unix.F_SETOWN_EX)))
		rules.denyRequests(fioSetOwn, unix.SIOCSPGRP)
	}
	ifOwn := denied
	if f.OwnObjects {
		ifOwn = notify
	}
	rules.addAll(slices.Collect(maps.Keys(ObjectCalls)), always(ifOwn))
	if f.Liveness {
		rules.add(unix.SYS_KILL, when(notify, equals(1, 0)))
	}
	if !f.NoNamespaces {
		return
	}
	oneProcess := map[uint32][]argument{
		unix.SYS_SETPRIORITY: {equals(0, unix.PRIO_PROCESS)},
		unix.SYS_IOPRIO_SET:  {equals(0, ioprioWhoProcess)},
	}
	for call, pid := range PIDCalls {
		itself := append([]argument{equals(uint32(pid), 0)}, oneProcess[call]...)
		rules.add(call, when(allow, itself...), when(ifOwn, oneProcess[call]...), always(denied))
	}
}
