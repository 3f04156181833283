// Package sandbox says what a program may touch, and what a system must offer to enforce that. It
// holds plain data and pure functions: nothing here looks at the machine.
//
// Package box turns a user's rules into a Policy, and hands that to this system's Backend. A sandbox
// for another system is one package that implements Backend, and one line in box that names it.
package sandbox

import (
	"context"
	"fmt"
	"os"
	"time"
)

// Backend is one system's way to confine programs.
type Backend interface {
	// Machine reports what this machine offers.
	Machine() Machine
	// Confine decides how to enforce a Spec here. It fails rather than enforce less than a rule says.
	Confine(Spec) (Confinement, error)
}

// CannotConfine is the error of a Backend that can serve only `off` here.
func CannotConfine(reason string) error {
	return fmt.Errorf("cannot confine programs: %s. To run them unconfined, add --sandbox off", reason)
}

// Machine is what a Backend found.
type Machine struct {
	// Confines is false where only `off` can be served.
	Confines bool
	// Weakness says why some default protections may be missing here. It is empty if none is.
	Weakness string
	// Memory is the machine's, in bytes.
	Memory uint64
	// Features lists the system's mechanisms, for people to read.
	Features []Feature
}

// Feature is one mechanism of a system, and its state.
type Feature struct {
	Name, State string
}

// Spec is all that stays the same from one run of a program to the next.
type Spec struct {
	Policy Policy
	// Path is the program's absolute path, and Argv0 the name that it is run under.
	Path, Argv0 string
	Env         Environment
	// AddedEnv is the part of Env that the user gave. It wins over what a Backend would set.
	AddedEnv []string
	Limits   Limits
	Shields
	// Explain watches every path and connection that a call asks for, which slows it down.
	Explain bool
	// ThrowAwayHome gives each call an empty HOME that it can write, which only a help probe should want.
	ThrowAwayHome bool
}

// Shields lists absolute paths that a grant around them does not reach. They need not exist.
type Shields struct {
	// Trusted paths are what the server relies on, and RunLater what other programs will run. Calls can
	// change them only under a rule that names them.
	Trusted, RunLater []string
	// Hidden paths are the server's own. No call can read or change them, under any rule.
	Hidden []string
}

// Confinement starts a Spec's program, each time confined anew. It is safe for concurrent use.
type Confinement interface {
	// Start runs the program. The caller keeps its files, and must call Wait.
	Start(Command) (Process, error)
	Traits() Traits
}

// Traits describes one Confinement.
type Traits struct {
	Mechanisms Mechanisms
	// Gaps names the default protections that this machine cannot give.
	Gaps []string
	// Exposed lists the paths of Spec.Trusted that calls can change after all.
	Exposed []string
	// HostRules and PortRules say whether such rules could be enforced here.
	HostRules, PortRules bool
	// PrivatePrefixes are how the paths of calls' own temporary files begin.
	PrivatePrefixes []string
	// Gated says whether writes in rw: grants pass the gate, and so can be witnessed.
	Gated bool
}

// Mechanisms names what enforces each kind of protection. Empty means that nothing does.
type Mechanisms struct {
	Files, Truncation, Metadata, Nested     string
	Network, Listening, UnixSockets, Kernel string
	Signals, OtherProcesses, Tree, Launcher string
}

// Command is one run of the program. A nil Stdin is the null device.
type Command struct {
	Args                  []string
	Stdin, Stdout, Stderr *os.File
	// Dir, if set, is where it starts, in place of the policy's directory. That grants nothing.
	Dir string
	// Witness, if set, sees each change that passes the gate. It is not called after Wait has returned.
	Witness Witness
}

// Process is a running program and everything that it starts.
type Process interface {
	// Wait returns once all of them are gone. When ctx ends, or the program itself does, those
	// that remain get TERM, and KILL after grace. An error means that the program never ran.
	Wait(ctx context.Context, grace time.Duration) (Exit, error)
}

// Exit is how a program ended. After a signal, Code is 128 plus its number, as in a shell.
type Exit struct {
	Code   int
	Signal string
	// Stopped is set where the context ended before the program did.
	Stopped bool
	// LeftRunning is set where processes outlived the program, and were ended.
	LeftRunning bool
	// Limit names the limit for which it was killed.
	Limit Limit
	// Denials holds what it was seen to be refused.
	Denials []Denial
}
