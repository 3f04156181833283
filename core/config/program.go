package config

import (
	"os"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/tool"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Program is a wrapped program whose options have been checked against this machine.
type Program struct {
	discover.Program
	options Options
	runner  *tool.Runner
}

// Open finds the program and fits its sandbox. It runs nothing of the program.
func Open(options Options, log hclog.Logger) (*Program, error) {
	p := &Program{options: options, Program: discover.Program{FixedArgs: options.FixedArgs, Refresh: options.Refresh, Log: log}}
	trusted, err := p.loadTrusted()
	if err != nil {
		return nil, err
	}
	box, err := sandbox.New(sandbox.Config{Program: options.Command, Rules: options.Rules, Dir: options.Dir, Env: options.Env, Trusted: trusted.paths()})
	if err != nil {
		return nil, err
	}
	gaps := box.Gaps()
	if exposed := trusted.settle(box); len(exposed) > 0 {
		gaps = append(gaps, "a call can replace "+strings.Join(exposed, ", "))
	}
	if len(gaps) > 0 {
		log.Warn("this machine cannot enforce every default: "+strings.Join(gaps, "; "), "cause", sandbox.ThisKernel().NoNamespaces)
	}
	if box.Policy.Notice != "" {
		log.Warn(box.Policy.Notice)
	}
	var confined bool
	p.Probes, confined = box.ForProbes()
	p.CacheDir, p.TopHelpOnly = trusted.cacheDir, !confined && !options.UnconfinedProbes
	p.runner = &tool.Runner{
		Sandbox: box, FixedArgs: options.FixedArgs, Timeout: options.Timeout,
		MaxOutput: int(min(options.MaxOutput, proc.MaxEncoded)), Stderr: options.Stderr, OKExit: options.OKExit,
	}
	return p, p.SetHelpCommands(options.HelpCommands)
}

// loadTrusted finds the plugins and reads the spec.
func (p *Program) loadTrusted() (trusted trust, err error) {
	self, _ := os.Executable()
	trusted.files, trusted.cacheDir = []string{self}, CacheDir()
	if p.Plugins, trusted.pluginDirs, err = p.options.FindPlugins(); err != nil {
		return trusted, err
	}
	for _, plugin := range p.Plugins {
		trusted.files = append(trusted.files, plugin.Files()...) // either may be a link to elsewhere
	}
	p.Plugins = append(p.Plugins, plugins.BuiltinHelp)
	if p.options.Spec == "" {
		return trusted, nil
	}
	path, err := sandbox.Absolute(p.options.Spec)
	if err != nil {
		return trusted, err
	}
	trusted.files = append(trusted.files, path)
	model, err := discover.ReadSpec(path)
	p.Known = &model
	return trusted, err
}
