// Package sandbox runs programs under a policy that the kernel enforces.
//
// Rules become a Policy (policy.go), which is fitted to this kernel (fit.go) and applied to each
// process between clone and execve (launch_linux.go).
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Config describes one program's sandbox.
type Config struct {
	// Program is a path, or a name to find in PATH.
	Program string
	Rules   []Rule
	// Dir is the working directory that the user named, if any.
	Dir string
	// Env holds KEY=VALUE pairs to add.
	Env []string
	// Trusted lists absolute paths that no call may change, whatever it is granted.
	Trusted []string
	// Writable lists the resolved paths that the server's other calls can write.
	Writable []string
	Limits   Limits
	// Explain watches every path and connection that a call asks for, which slows it down.
	Explain bool
}

// Sandbox starts one program, each time in a new confinement. It is safe for concurrent use.
type Sandbox struct {
	Policy Policy
	// Path is the program's absolute path.
	Path string

	argv0   string
	env     environment
	added   []string // the part of env that the user gave, which may replace HOME or TMPDIR
	limits  Limits
	explain bool
	plan    plan
	shields []shield
	hooks   *hooks
	// programs holds Path, and the programs that it may start in turn.
	programs []string
	upgrades *upgrades
	layout   privateLayout
}

// Command is one run of the program. A nil Stdin is the null device.
type Command struct {
	Args                  []string
	Stdin, Stdout, Stderr *os.File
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
	// Limit names the limit for which it was killed.
	Limit Limit
	// Missing holds rules for what it was seen to be denied.
	Missing []Rule
	// Refusals says, in sentences, what it was refused that no rule would allow.
	Refusals []string
}

func exitOf(status syscall.WaitStatus, stopped bool) Exit {
	if status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: signalName(status.Signal()), Stopped: stopped}
	}
	return Exit{Code: status.ExitStatus(), Stopped: stopped}
}

// New checks a configuration against this machine. It fails rather than enforce less than was written.
func New(config Config) (*Sandbox, error) {
	go ThisKernel() // the probe takes a millisecond, and so does the rest
	policy, err := newPolicy(config)
	if err != nil {
		return nil, err
	}
	if err := policy.checkRuleLinks(config); err != nil {
		return nil, err
	}
	s := &Sandbox{Policy: policy, env: newEnvironment(policy.Off, config.Env), added: config.Env, limits: config.Limits, explain: config.Explain}
	if err := s.setProgram(config.Program); err != nil {
		return nil, err
	}
	if s.Policy.denies(resolve(s.Path)) {
		return nil, fmt.Errorf("the program %s lies inside a denied path", s.Path)
	}
	if !policy.Off {
		s.limits = s.limits.withDefaults()
	} else if s.limits != (Limits{}) && !ThisKernel().launcher {
		return nil, errors.New("limits on memory, CPU time, file size and processes cannot be enforced on this system")
	}
	if err := s.prepare(config.Trusted); err != nil {
		return nil, err
	}
	s.followUpgrades()
	return s, nil
}

func (s *Sandbox) setProgram(program string) (err error) {
	if s.Path, err = s.env.find(program); err != nil {
		return err
	}
	if s.argv0 = program; filepath.Base(program) != program {
		s.argv0 = s.Path
	}
	s.programs = append(slices.Clip(s.programs), s.Path)
	granted, withheld := installedPaths(s.Path, s.env, s.Policy.writable)
	s.Policy.installed = outermost(slices.Concat(s.Policy.installed, granted))
	s.Policy.noteWithheld(withheld)
	return nil
}

// Running returns a sandbox that starts another program, which may in turn start this one.
func (s *Sandbox) Running(program string) (*Sandbox, error) {
	other := *s
	if err := other.setProgram(program); err != nil {
		return nil, err
	}
	if err := other.checkDenials(); err != nil {
		return nil, err
	}
	other.layout = newPrivateLayout(other.Policy)
	other.followUpgrades()
	return &other, nil
}

func (s *Sandbox) prepare(trusted []string) (err error) {
	s.shields, s.hooks = nil, nil
	if s.Policy.has(ReadWrite) {
		for _, path := range trusted {
			s.shields = append(s.shields, shieldOf(path))
		}
	}
	s.layout = newPrivateLayout(s.Policy)
	if s.plan, err = fit(s.Policy, s.shields, ThisKernel(), s.explain); err != nil {
		return err
	}
	if !s.plan.privateShm && !s.Policy.Off {
		sweepPrivate(s.layout.parent)
	}
	if s.plan.Namespaces && s.Policy.has(ReadWrite) {
		s.hooks = findHooks(s.Policy)
	}
	return s.checkDenials()
}

// checkDenials refuses what fit cannot judge without the file system. With no mounts, a denied
// file is left out by granting its neighbours; a folder's names could still be listed.
func (s *Sandbox) checkDenials() error {
	for _, path := range s.Policy.paths(Deny) {
		granted := withinAny(path, s.Policy.paths(ReadOnly))
		if !s.plan.Namespaces && (granted && isDir(path) || slices.ContainsFunc(s.baseGrants(), func(base string) bool {
			return within(path, resolve(base)) || within(resolve(base), path)
		})) {
			return needsMounts(Rule{Kind: Deny, Path: path}, s.plan.Kernel)
		}
	}
	return nil
}

func (s *Sandbox) baseGrants() []string {
	return slices.Concat(systemDirs(), systemFiles(), writableDevices, s.Policy.installed)
}

// ForProbes returns a sandbox for help probes: it reads what s reads, writes nothing and has no
// network. Under `off`, on a machine that can confine nothing, confined is false.
func (s *Sandbox) ForProbes() (probes *Sandbox, confined bool) {
	copied := *s
	copied.env, copied.explain = s.env.with(plainHelp...), false
	copied.followUpgrades()
	unconfined := copied
	copied.Policy = s.Policy.forProbes()
	if copied.prepare(nil) != nil {
		return &unconfined, false
	}
	return &copied, true
}

// CanWrite reports whether a grant lets calls create or replace something on the way to path,
// were it not shielded.
func (s *Sandbox) CanWrite(path string) bool {
	if !s.Policy.has(ReadWrite) {
		return false
	}
	_, passed := trace(path)
	return slices.ContainsFunc(passed, s.Policy.Writes)
}

// Exposes reports whether calls can change a path from Config.Trusted after all.
func (s *Sandbox) Exposes(trusted string) bool { return slices.Contains(s.plan.exposed, trusted) }

// AddedEnv returns the variables from Config.Env.
func (s *Sandbox) AddedEnv() []string { return s.added }

// Shielded returns what stays read-only inside the writable grants.
func (s *Sandbox) Shielded() (paths []string) {
	defer s.hooks.end()
	for _, shield := range slices.Concat(s.shields, s.hooks.begin()) {
		if s.plan.Namespaces && s.Policy.Writes(shield.target) && exists(shield.target) {
			paths = append(paths, shield.target)
		}
	}
	return paths
}

// Gaps names the default protections that this machine cannot give.
func (s *Sandbox) Gaps() []string { return slices.Clip(s.plan.gaps) }

// Limits returns the limits in force.
func (s *Sandbox) Limits() Limits { return s.limits }

// Start runs the program. The caller keeps its files, and must call Wait.
func (s *Sandbox) Start(command Command) (Process, error) {
	for _, arg := range command.Args {
		if strings.ContainsRune(arg, 0) {
			return nil, fmt.Errorf("an argument cannot hold a NUL byte: %.40q", arg)
		}
	}
	if s.plan.launcher {
		return s.current().launch(command)
	}
	return s.startPortable(command)
}
