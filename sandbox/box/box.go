// Package box opens the sandbox of one program: it resolves the user's rules on this machine, adds
// what the program is installed with, and has this system's back end enforce the result.
package box

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cli2mcp/cli2mcp/core/mask"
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
	// Credentials need no values: New withholds those.
	Credentials []sandbox.Credential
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
	Profile Profile
	Caching Caching
}

// Box starts one program, each time in a new confinement. It never changes, and is safe for concurrent use.
type Box struct {
	sandbox.Spec
	sandbox.Traits
	// Outfit is the part of the Spec that the profile added.
	Outfit Outfit

	// bare is the Spec without the outfit and the cache.
	bare      sandbox.Spec
	outfitter *outfitter
	// uncached serves while the cache cannot be made.
	uncached func() (*Box, error)
	self     func() (*Box, error)

	confinement sandbox.Confinement
	// programs holds Path, and the programs that it may start in turn.
	programs []string
	versions []Version
	upgrades *upgrades
}

// Machine reports what this machine offers.
func Machine() sandbox.Machine { return backend().Machine() }

// Find returns the path of a program, as New would with the same Config.Env.
func Find(program string, env []string) (string, error) {
	return installed.Find(program, environment(false, env))
}

// Shadows returns the paths at which a new file would be found in place of a program.
func Shadows(program string, env []string) []string {
	return installed.Shadows(program, environment(false, env))
}

// New checks a configuration against this machine. It fails rather than enforce less than was written.
func New(config Config) (*Box, error) {
	go backend() // examining the kernel takes a millisecond, and so does the rest
	go installed.SystemFiles()
	config, err := withSecrets(config)
	if err != nil {
		return nil, err
	}
	policy, err := resolve(config)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkLinks(policy, config), checkSecretFiles(policy)); err != nil {
		return nil, err
	}
	policy.Installed = namedFiles(policy, config.Env)
	spec := sandbox.Spec{
		Policy:   policy,
		Env:      environment(policy.Off, config.Env),
		AddedEnv: config.Env,
		Limits:   config.Limits,
		Shields:  config.Shields,
		Explain:  config.Explain,
	}
	if !policy.Off {
		spec.Limits = spec.Limits.WithDefaults(Machine().Memory)
	}
	spec, err = withProgram(spec, config.Program)
	if err != nil {
		return nil, err
	}
	b, err := open(spec, []string{spec.Path}, newOutfitter(config, spec))
	if err != nil {
		return nil, err
	}
	return b.dropWeakeningCache(config.Caching.Root)
}

// Running returns a box that starts another program, which may in turn start this one.
func (b *Box) Running(program string) (*Box, error) {
	spec, err := withProgram(b.bare, program)
	if err != nil {
		return nil, err
	}
	return open(spec, append(slices.Clip(b.programs), spec.Path), b.outfitter)
}

// withProgram returns a Spec that starts a program, and can read what that is installed with.
func withProgram(spec sandbox.Spec, program string) (sandbox.Spec, error) {
	var err error
	spec.Path, err = installed.Find(program, spec.Env)
	if err != nil {
		return spec, err
	}
	if spec.Policy.Denies(paths.Resolve(spec.Path)) {
		return spec, fmt.Errorf("the program %s lies inside a denied path", spec.Path)
	}
	spec.Argv0 = program
	if filepath.Base(program) != program {
		spec.Argv0 = spec.Path
	}
	granted, withheld := installed.Paths(spec.Path, spec.Env, projects(spec.Policy))
	spec.Policy.Installed = paths.Outermost(slices.Concat(spec.Policy.Installed, granted))
	spec.Policy.Notice = strings.TrimSpace(spec.Policy.Notice + " " + describeWithheld(spec.Policy, withheld))
	return spec, nil
}

func open(bare sandbox.Spec, programs []string, outfitter *outfitter) (*Box, error) {
	spec, outfit := outfitter.dress(bare)
	confinement, err := backend().Confine(spec)
	if err != nil {
		return nil, err
	}
	b := &Box{
		Spec:        spec,
		Traits:      confinement.Traits(),
		Outfit:      outfit,
		bare:        bare,
		outfitter:   outfitter,
		uncached:    sync.OnceValues(func() (*Box, error) { return open(bare, programs, outfitter.withoutCache()) }),
		confinement: confinement,
		programs:    programs,
		versions:    slices.Concat(Versions(programs...), outfit.Watched),
	}
	b.upgrades = &upgrades{latest: b}
	b.self = sync.OnceValues(b.openSelf)
	return b, nil
}

// Self returns a box that starts the server's own binary, to work with no more authority than a call.
func (b *Box) Self() (*Box, error) { return b.self() }

func (b *Box) openSelf() (*Box, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return b.Running(self)
}

// Under returns a box for the same program under a narrower policy, which is made from b.Policy.
func (b *Box) Under(policy sandbox.Policy) (*Box, error) {
	if !b.Policy.Covers(policy) {
		return nil, errors.New("a call cannot be granted more than its entry")
	}
	outfitter := b.outfitter
	if b.Cache() != "" && !slices.Contains(policy.Scratch, b.Cache()) {
		outfitter = outfitter.withoutCache()
	}
	spec := b.bare
	spec.Policy = policy
	spec.Policy.Installed = b.bare.Policy.Installed
	spec.Policy.Notice = b.bare.Policy.Notice
	isCache := func(dir string) bool { return dir == b.Cache() }
	spec.Policy.Scratch = slices.DeleteFunc(slices.Clone(policy.Scratch), isCache)
	return open(spec, b.programs, outfitter)
}

// plainHelp asks for help in English, unwrapped and without colour.
var plainHelp = []string{"LC_ALL=C.UTF-8", "LANGUAGE=en", "COLUMNS=200", "NO_COLOR=1"}

// ForProbes returns a box for help probes: it reads what b's rules grant, writes nothing, and has no
// network, secret, profile or cache. Under `off`, on a machine that can confine nothing, confined is false.
func (b *Box) ForProbes(secrets *mask.Set) (probes *Box, confined bool) {
	plain := b.bare
	plain.AddedEnv = secrets.Withhold(plain.AddedEnv)
	plain.Env = secrets.Withhold(plain.Env)
	plain.Env = plain.Env.Without(sandbox.SettingsFolders...).With(plainHelp...)
	plain.Explain = false
	plain.ThrowAwayHome = true
	narrowed := plain
	narrowed.Policy = plain.Policy.WithoutWrites().WithoutConnections()
	if probes, err := open(narrowed, b.programs, nil); err == nil {
		return probes, true
	}
	probes, _ = open(plain, b.programs, nil) // its policy is b's, which was enforced a moment ago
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
	if b.Cache() == "" {
		return b.start(command)
	}
	release, err := b.outfitter.cache.Use()
	if err != nil {
		uncached, err := b.uncached()
		if err != nil {
			return nil, err
		}
		return uncached.start(command)
	}
	process, err := b.start(command)
	if err != nil {
		release()
		return nil, err
	}
	return cacheUser{process, release}, nil
}

func (b *Box) start(command sandbox.Command) (sandbox.Process, error) {
	current, err := b.current()
	if err != nil {
		return nil, err
	}
	return current.confinement.Start(command)
}

// cacheUser is a process that holds its cache until it has ended.
type cacheUser struct {
	sandbox.Process
	release func()
}

func (c cacheUser) Wait(ctx context.Context, grace time.Duration) (sandbox.Exit, error) {
	defer c.release()
	return c.Process.Wait(ctx, grace)
}
