package toolset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/profile"
	"github.com/cli2mcp/cli2mcp/core/tool"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

const (
	// listTime is how long the list waits for the slowest program.
	listTime = 9 * time.Second
	// atOnce bounds the programs whose own pages are being read, each with its probes and plugin hosts.
	atOnce = 8
)

// Toolbox is the programs of a file, each in its own sandbox.
type Toolbox []*Program

// OpenFile reports a program that is not installed and goes on without it. Any other fault stops it.
func OpenFile(f *config.File, host Host) (Toolbox, error) {
	for _, entry := range f.Entries { // before any is opened, so that none gets another's secret
		if err := box.Withhold(entry.Secrets); err != nil {
			return nil, f.Locate(yamltree.Errorf(entry.Line, "%s: %w", entry.Label, err))
		}
	}
	host.Secrets = slices.Concat(host.Secrets, f.PrivateFiles())
	entries, paths := installed(f, host)
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s: none of its programs is installed", f.Path)
	}
	programs := make(Toolbox, len(entries))
	errs := make([]error, len(entries))
	var opening sync.WaitGroup
	trusted := trustedByAny(entries, paths)
	catalog, err := profile.Load(config.ProfilesDir())
	if err != nil {
		return nil, err
	}
	var writable []string
	for _, entry := range f.Entries { // one that is not installed now may have run before
		selection, _ := catalog.Choose(entry.Command, entry.Profiles) // Open reports the fault
		writable = slices.Concat(writable, box.Writable(entry.Rules, selection.ForBox(), entry.Dir))
	}
	for i, entry := range entries {
		entry.Writable = writable
		others := slices.DeleteFunc(slices.Clone(trusted), func(path string) bool { return path == paths[i] })
		entry.Trusted = slices.Concat(entry.Trusted, others)
		opening.Go(func() {
			own := host
			own.Log = host.Log.With("server", entry.Label)
			programs[i], errs[i] = Open(entry.Options, own)
			if errs[i] != nil {
				errs[i] = f.Locate(yamltree.Errorf(entry.Line, "%s: %w", entry.Label, errs[i]))
			}
		})
	}
	opening.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	lines := map[string]int{}
	for i, program := range programs {
		if first, taken := lines[program.ToolName()]; taken {
			const clash = "the tool name %s is already used at line %d; give this entry its own name or tool_prefix"
			return nil, f.Locate(yamltree.Errorf(entries[i].Line, clash, program.ToolName(), first))
		}
		lines[program.ToolName()] = entries[i].Line
	}
	return programs, nil
}

// trustedByAny lists the programs, specs and plugins of all entries, and the places in PATH before each
// program. A call that could write another entry's would gain that entry's grants.
func trustedByAny(entries []config.Entry, programs []string) (trusted []string) {
	for i, entry := range entries {
		shadows := box.Shadows(entry.Command, entry.Env)
		for _, path := range slices.Concat([]string{programs[i], entry.Spec}, entry.PluginDirs, shadows) {
			if absolute, err := paths.Absolute(path); path != "" && err == nil {
				trusted = append(trusted, absolute)
			}
		}
	}
	slices.Sort(trusted)
	return slices.Compact(trusted)
}

func installed(f *config.File, host Host) (entries []config.Entry, paths []string) {
	for _, kind := range f.Foreign {
		host.Log.Info("an entry is passed over, since its type is not cli", "type", kind.Text, "line", kind.Line)
	}
	for _, entry := range f.Entries {
		path, err := box.Find(entry.Command, entry.Env)
		if err != nil && entry.Shell == "" {
			host.Log.Error("a server is left out", "server", entry.Label, "line", entry.Line, "cause", err)
			continue
		} else if err != nil && entry.Command != "" {
			host.Log.Warn("calls will fail unless the shell knows this command",
				"server", entry.Label, "line", entry.Line, "cause", err)
		}
		entries = append(entries, entry)
		paths = append(paths, path)
	}
	return entries, paths
}

// CheckLinks returns an error if any program's call could have redirected a path.
func (t Toolbox) CheckLinks(path string) error {
	path, err := paths.Absolute(path)
	if err != nil {
		return err
	}
	return t[0].Sandbox().CheckLinks(path) // each knows what all can write
}

// CanChange reports whether any program's call could change a file that the server trusts.
func (t Toolbox) CanChange(path string) bool {
	return slices.ContainsFunc(t, func(p *Program) bool {
		policy := p.Sandbox().Policy
		isNamed := slices.Contains(policy.Paths(sandbox.ReadWrite), paths.Resolve(path))
		return policy.Off || isNamed || slices.Contains(p.Sandbox().Exposed, path)
	})
}

// HasTasks reports whether any program's calls may run as tasks.
func (t Toolbox) HasTasks() bool { return slices.ContainsFunc(t, (*Program).HasTasks) }

// Tools waits for each program's own page. A subcommand's tool reads its page when it is found or called.
func (t Toolbox) Tools(ctx context.Context) []tool.Tool {
	models := make([]*discover.Model, len(t))
	t.each(func(i int, program *Program) { models[i] = new(program.Outline(ctx)) })
	return t.list(models)
}

// Fill caches the help that a server needs for its list.
func (t Toolbox) Fill(ctx context.Context) {
	t.each(func(_ int, program *Program) { program.Fill(ctx) })
}

func (t Toolbox) each(action func(int, *Program)) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, program := range t {
		group.Go(func() error {
			action(i, program)
			return nil
		})
	}
	_ = group.Wait()
}
