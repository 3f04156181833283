// Package box opens the sandbox of one program: it resolves the user's rules on this machine, adds
// what the program is installed with, and has this system's back end enforce the result.
package box

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
)

// Config describes one program's sandbox, as the user gave it.
type Config struct {
	// Program is a path, or a name to find in PATH.
	Program string
	Rules   []sandbox.Rule
	// Dir is the working directory that the user named, if any.
	Dir string
	// Env holds KEY=VALUE pairs to add.
	Env []string
	sandbox.Shields
	// Scratch lists existing folders of cli2mcp's own that calls may write.
	Scratch []string
	// Writable lists the resolved paths that the server's other calls can write.
	Writable []string
	Limits   sandbox.Limits
	// Explain watches every path and connection that a call asks for, which slows it down.
	Explain bool
}

// Box starts one program, each time in a new confinement. It never changes, and is safe for concurrent use.
type Box struct {
	sandbox.Spec
	sandbox.Traits

	confinement sandbox.Confinement
	// programs holds Path, and the programs that it may start in turn.
	programs []string
	upgrades *upgrades
}

// Machine reports what this machine offers.
func Machine() sandbox.Machine { return backend().Machine() }

// Find returns the path of a program, as New would with the same Config.Env.
func Find(program string, env []string) (string, error) {
	return installed.Find(program, sandbox.NewEnvironment(os.Environ(), false, env))
}

// Shadows returns the paths at which a new file would be found in place of a program.
func Shadows(program string, env []string) []string {
	return installed.Shadows(program, sandbox.NewEnvironment(os.Environ(), false, env))
}

// New checks a configuration against this machine. It fails rather than enforce less than was written.
func New(config Config) (*Box, error) {
	go backend() // examining the kernel takes a millisecond, and so does the rest
	policy, err := resolve(config)
	if err != nil {
		return nil, err
	}
	if err := checkLinks(policy, config); err != nil {
		return nil, err
	}
	spec := sandbox.Spec{
		Policy:   policy,
		Env:      sandbox.NewEnvironment(os.Environ(), policy.Off, config.Env),
		AddedEnv: config.Env,
		Limits:   config.Limits,
		Shields:  config.Shields,
		Explain:  config.Explain,
	}
	if !policy.Off {
		spec.Limits = spec.Limits.WithDefaults(Machine().Memory)
	}
	return (&Box{Spec: spec}).Running(config.Program)
}

// Running returns a box that starts another program, which may in turn start this one.
func (b *Box) Running(program string) (*Box, error) {
	spec := b.Spec
	var err error
	spec.Path, err = installed.Find(program, spec.Env)
	if err != nil {
		return nil, err
	}
	if spec.Policy.Denies(paths.Resolve(spec.Path)) {
		return nil, fmt.Errorf("the program %s lies inside a denied path", spec.Path)
	}
	spec.Argv0 = program
	if filepath.Base(program) != program {
		spec.Argv0 = spec.Path
	}
	granted, withheld := installed.Paths(spec.Path, spec.Env, projects(spec.Policy))
	spec.Policy.Installed = paths.Outermost(slices.Concat(spec.Policy.Installed, granted))
	spec.Policy.Notice = strings.TrimSpace(spec.Policy.Notice + " " + describeWithheld(spec.Policy, withheld))
	return open(spec, append(slices.Clip(b.programs), spec.Path))
}

func open(spec sandbox.Spec, programs []string) (*Box, error) {
	confinement, err := backend().Confine(spec)
	if err != nil {
		return nil, err
	}
	return &Box{
		Spec:        spec,
		Traits:      confinement.Traits(),
		confinement: confinement,
		programs:    programs,
		upgrades:    &upgrades{files: statAll(programs)},
	}, nil
}

// Under returns a box for the same program under a narrower policy, which is made from b.Policy.
func (b *Box) Under(policy sandbox.Policy) (*Box, error) {
	if !b.Policy.Covers(policy) {
		return nil, errors.New("a call cannot be granted more than its entry")
	}
	spec := b.Spec
	spec.Policy = policy
	return open(spec, b.programs)
}

// plainHelp asks for help in English, unwrapped and without colour.
var plainHelp = []string{"LC_ALL=C.UTF-8", "LANGUAGE=en", "COLUMNS=200", "NO_COLOR=1"}

// ForProbes returns a box for help probes: it reads what b reads, writes nothing and has no
// network. Under `off`, on a machine that can confine nothing, confined is false.
func (b *Box) ForProbes() (probes *Box, confined bool) {
	plain := *b
	plain.Env = b.Env.With(plainHelp...)
	plain.Explain = false
	plain.ThrowAwayHome = true
	if probes, err := plain.Under(b.Policy.WithoutWrites().WithoutConnections()); err == nil {
		return probes, true
	}
	probes, _ = open(plain.Spec, b.programs) // its policy is b's, which was enforced a moment ago
	return probes, false
}

// Advisor says which rules would allow what this box denies.
func (b *Box) Advisor() advice.Advisor {
	return advice.Advisor{Policy: b.Policy, Traits: b.Traits, Hidden: b.Hidden}
}

// Start runs the program. The caller keeps its files, and must call Wait.
func (b *Box) Start(command sandbox.Command) (sandbox.Process, error) {
	for _, arg := range command.Args {
		if strings.ContainsRune(arg, 0) {
			return nil, fmt.Errorf("an argument cannot hold a NUL byte: %.40q", arg)
		}
	}
	return b.current().confinement.Start(command)
}
