package config

import (
	"os"
	"path/filepath"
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
	cacheDir := userDir("XDG_CACHE_HOME", ".cache")
	var trusted []string
	if self, err := os.Executable(); err == nil {
		trusted = append(trusted, self)
	}
	if cacheDir != "" {
		trusted = append(trusted, cacheDir)
	}
	box, err := sandbox.New(sandbox.Config{Program: options.Command, Rules: options.Rules, Dir: options.Dir, Env: options.Env, Trusted: trusted})
	if err != nil {
		return nil, err
	}
	// What does not exist cannot be shielded, and a call could then make it.
	if cacheDir != "" && box.CanWrite(cacheDir) && (box.Exposes(cacheDir) || os.MkdirAll(cacheDir, 0o700) != nil) {
		cacheDir = ""
	}
	gaps := box.Gaps()
	if box.Exposes(trusted[0]) {
		gaps = append(gaps, "a call can replace "+trusted[0])
	}
	if len(gaps) > 0 {
		log.Warn("this machine cannot enforce every default: "+strings.Join(gaps, "; "), "cause", sandbox.ThisKernel().NoNamespaces)
	}
	if box.Policy.Notice != "" {
		log.Warn(box.Policy.Notice)
	}
	probes, confined := box.ForProbes()
	return &Program{
		options: options,
		Program: discover.Program{
			Probes: probes, TopHelpOnly: !confined, FixedArgs: options.FixedArgs,
			Plugins: []plugins.Plugin{plugins.BuiltinHelp}, CacheDir: cacheDir, Refresh: options.Refresh, Log: log,
		},
		runner: &tool.Runner{
			Sandbox: box, FixedArgs: options.FixedArgs, Timeout: options.Timeout,
			MaxOutput: int(min(options.MaxOutput, proc.MaxEncoded)), Stderr: options.Stderr, OKExit: options.OKExit,
		},
	}, nil
}

// userDir returns cli2mcp's folder under an XDG base directory, or "" for a user with no home.
func userDir(variable, underHome string) string {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) {
		if base = sandbox.Home(); base == "" {
			return ""
		}
		base = filepath.Join(base, underHome)
	}
	return filepath.Join(base, "cli2mcp")
}
