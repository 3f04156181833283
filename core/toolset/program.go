package toolset

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/profile"
	"github.com/cli2mcp/cli2mcp/core/undo"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// Program is a wrapped program whose options have been checked against this machine.
type Program struct {
	discover.Program
	// Gaps names the protections that are not enforced.
	Gaps []string
	// Profiles are those that apply to it.
	Profiles profile.Selection

	options config.Options
	host    Host
	// entry is what the entries of its tools start from.
	entry call.Entry
	// shell is the sandbox for the execute tool, where a shell reads its arguments.
	shell *box.Box
}

// Open finds the program and fits its sandbox. It runs nothing of the program.
func Open(options config.Options, host Host) (*Program, error) {
	options = options.WithDefaults()
	for _, name := range host.Mask.Add(options.Env...) {
		host.Log.Warn("a value is too short or plain to be masked", "variable", name)
	}
	if err := box.Withhold(options.Secrets); err != nil {
		return nil, err
	}
	options.Env = box.Conceal(options.Env)
	options.FixedArgs = box.Conceal(options.FixedArgs)
	options.HelpCommands = box.Conceal(options.HelpCommands)
	options.Script = box.Conceal([]string{options.Script})[0]
	if err := settleTools(&options); err != nil {
		return nil, err
	}
	p := &Program{options: options, host: host}
	p.Program = discover.Program{
		FixedArgs: options.FixedArgs,
		Calls:     options.Calls,
		Refresh:   options.Refresh,
		Log:       host.Log,
		Mask:      host.Mask,
		KeepHelp:  options.Wants(config.ExecuteTools),
	}
	if options.NoDiscovery && len(options.HelpCommands) == 0 {
		p.Known = &discover.Model{}
	}
	if err := options.Calls.Validate(); err != nil {
		return nil, err
	}
	if err := options.Calls.CheckFixed(options.FixedArgs); err != nil {
		return nil, err
	}
	trusted, err := p.loadTrusted()
	if err != nil {
		return nil, err
	}
	trusted.files = append(trusted.files, options.Trusted...)
	sandboxed, err := newBox(box.Config{
		Program:     options.Command,
		Rules:       options.Rules,
		Credentials: options.Secrets,
		Dir:         options.Dir,
		Env:         options.Env,
		Shields:     trusted.shields(host),
		Scratch:     options.Scratch,
		Writable:    options.Writable,
		Limits:      options.Limits,
		Explain:     options.Explain,
		Profile:     p.Profiles.ForBox(),
		Caching:     caching(options),
	}, options.Undo)
	if err != nil {
		return nil, err
	}
	if err := sandboxed.CheckLinks(host.Audit.Path()); err != nil {
		return nil, fmt.Errorf("--audit-log: %w", err)
	}
	if err := p.checkProfiles(sandboxed); err != nil {
		return nil, err
	}
	if err := p.reportGaps(sandboxed, trusted.settle(sandboxed)); err != nil {
		return nil, err
	}
	var confined bool
	p.Probes, confined = sandboxed.ForProbes(host.Mask)
	p.Plugins = append(p.Plugins, plugins.BuiltinHelp.CompiledWhenItPays(trusted.cacheDir))
	p.CacheDir = trusted.cacheDir
	p.Listed = options.MaxTools
	p.Profile = *p.Profiles.Own
	p.TopHelpOnly = !confined && !options.UnconfinedProbes
	kept := keptBytes(cmp.Or(options.MaxOutput, config.DefaultMaxOutput))
	p.entry = call.Entry{
		Recorder:  host.Recorder(),
		FixedArgs: options.FixedArgs,
		Timeout:   cmp.Or(options.Timeout, config.DefaultTimeout),
		MaxStdout: kept,
		MaxStderr: kept,
		Stderr:    options.Stderr,
		OKExit:    p.okExit(),
		FromFile:  options.FromFile,
	}
	p.entry.Program = p.label()
	if err := p.runIn(sandboxed, ""); err != nil {
		return nil, err
	}
	return p, p.SetHelpCommands(options.HelpCommands)
}

// runIn sets the sandbox of the program's calls, and all that is made from it. The user may be "".
func (p *Program) runIn(sandboxed *box.Box, user string) (err error) {
	p.entry.Box = sandboxed
	p.entry.Reading = reading(sandboxed)
	if p.options.Shell != "" {
		p.shell, err = sandboxed.Running(p.options.Shell)
	}
	if err != nil || !p.options.Undo {
		return err
	}
	p.entry.Undo, err = undo.ForEntry(undo.Dir(), strings.TrimSuffix(p.baseName()+"/"+user, "/"), sandboxed)
	if err != nil {
		return fmt.Errorf("--undo: %w", err)
	}
	return nil
}

func keptBytes(asked uint64) int { return int(min(asked, proc.MaxEncoded)) }

// Entry is for a caller that makes its own Plans. It has no call policy, and keeps no output.
func (p *Program) Entry() *call.Entry { return &p.entry }

// Sandbox is what the program's calls run in.
func (p *Program) Sandbox() *box.Box { return p.entry.Box }

func (p *Program) reportGaps(sandboxed *box.Box, exposed []string) error {
	p.Gaps = sandboxed.Gaps
	if len(exposed) > 0 {
		p.Gaps = append(p.Gaps, "a call can replace "+strings.Join(exposed, ", "))
	}
	if sandboxed.Policy.Off {
		p.Gaps = []string{"--sandbox off enforces nothing"}
	}
	if raw := sandboxed.Policy.Paths(sandbox.Raw); len(raw) > 0 && p.options.Strict {
		return fmt.Errorf("--strict: raw:%s lets calls write files that run later; use a rw: rule", raw[0])
	}
	gaps := strings.Join(p.Gaps, "; ")
	switch {
	case gaps != "" && p.options.Strict:
		return fmt.Errorf("--strict: %s. See cli2mcp doctor", gaps)
	case gaps != "" && !sandboxed.Policy.Off:
		p.Log.Warn("this machine cannot enforce every default: "+gaps, "cause", box.Machine().Weakness)
	}
	if sandboxed.Policy.Notice != "" {
		p.Log.Warn(sandboxed.Policy.Notice)
	}
	for _, denied := range sandboxed.Policy.Denials {
		if denied.Glob == nil && !paths.Exists(denied.Rule.Path) {
			p.Log.Warn("a denied path does not exist yet; check its spelling", "path", denied.Rule.Path)
		}
	}
	return nil
}

// loadTrusted finds the plugins and the profiles, and reads the spec.
func (p *Program) loadTrusted() (trusted trust, err error) {
	self, _ := os.Executable()
	trusted.files = []string{self}
	trusted.cacheDir = config.CacheDir()
	p.Plugins, trusted.pluginDirs, err = p.options.FindPlugins()
	if err != nil {
		return trusted, err
	}
	for _, plugin := range p.Plugins {
		trusted.files = append(trusted.files, plugin.Files()...) // either may be a link to elsewhere
	}
	catalog, err := profile.Load(config.ProfilesDir())
	if err != nil {
		return trusted, err
	}
	trusted.files = append(trusted.files, catalog.Files()...)
	p.Profiles, err = catalog.Choose(p.options.Command, p.options.Profiles)
	if err != nil {
		return trusted, err
	}
	if p.options.Spec == "" {
		return trusted, nil
	}
	path, err := paths.Absolute(p.options.Spec)
	if err != nil {
		return trusted, err
	}
	trusted.files = append(trusted.files, path)
	model, err := discover.ReadSpec(path)
	p.Known = &model
	return trusted, err
}
