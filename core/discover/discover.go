// Package discover learns what a program accepts: it probes its help, has plugins read it, and
// caches the result.
//
// Probes run in the Program's own sandbox, within limits of time and size. Learning never fails: a
// probe or a plugin that does is logged, and the model says less. Such a model is not cached.
package discover

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/profile"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// Program is a program to learn about.
type Program struct {
	// Probes is the sandbox that its help runs in.
	Probes *box.Box
	// TopHelpOnly allows no probe but the program's own --help, where probes cannot be confined.
	TopHelpOnly bool
	FixedArgs   []string
	// Calls narrows the subcommands that are probed.
	Calls callpolicy.Policy
	// Profile holds what is known of the program as data.
	Profile profile.Profile
	// KeepHelp fills Model.Help.
	KeepHelp bool
	// Known, if set, is the model, and nothing is probed for it.
	Known   *Model
	Plugins []plugins.Plugin
	// CacheDir is empty for no cache.
	CacheDir string
	Refresh  bool
	Log      hclog.Logger

	helpCommands []HelpCommand
}

// Model is a command, and how it was learned.
type Model struct {
	spec.Command
	Plugin     string  `json:"plugin,omitempty"`
	Format     string  `json:"format,omitempty"`
	Confidence float64 `json:"confidence"`
	// Origins says where the facts came from, for each command by its words.
	Origins map[string]Origins `json:"origins,omitempty"`
	// Help is a digest of the pages as they were printed.
	Help string `json:"help,omitempty"`
}

// Name is the program's base name.
func (p Program) Name() string { return NameOf(p.Probes.Path) }

// NameOf returns the base name of a program.
func NameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".exe") }

// recheckAge is when a cached model is checked again: a shim stays the same when its program is upgraded.
const recheckAge = time.Hour

// Watch publishes the model as soon as there is one to serve, and again when it may know better:
// after a slow tree of subcommands is complete, or an old cache entry has been checked.
func (p Program) Watch(ctx context.Context, publish func(Model)) {
	if p.Known != nil {
		publish(p.Model(ctx))
		return
	}
	entry := p.cacheEntry()
	cached, age, found := p.lookUp(entry)
	if !found {
		p.learn(ctx, entry, publish)
		return
	}
	publish(cached)
	if age <= recheckAge {
		p.logCache("cache hit", whyHit, entry)
		return
	}
	p.logCache("cache hit", "the entry is old, so it is served while the help is read again", entry)
	p.walk(ctx, func(Model) {}, func(model Model, sound bool) {
		p.keep(entry, model, sound)
		if sound {
			publish(model)
		}
	})
}

const whyHit = "the program, its plugins and cli2mcp are unchanged"

// lookUp returns the cached model and its age, or else logs why there is none to use.
func (p Program) lookUp(entry cacheEntry) (model Model, age time.Duration, found bool) {
	if p.Refresh {
		p.logCache("cache miss", "--refresh was given", entry)
		return Model{}, 0, false
	}
	model, age, err := entry.load()
	if err != nil {
		p.logCache("cache miss", err.Error(), entry)
	}
	return model, age, err == nil
}

// keep caches a model if it is sound.
func (p Program) keep(entry cacheEntry, model Model, sound bool) {
	if !sound {
		p.logCache("the model is not cached", "a probe or a plugin failed, or no help was found", entry)
		return
	}
	entry.store(model, p.Log)
}

// Model returns the whole model, for a command that will not run long enough to watch it.
func (p Program) Model(ctx context.Context) (model Model) {
	if p.Known != nil {
		model = *p.Known
		model.Name = p.Name()
		return model
	}
	entry := p.cacheEntry()
	cached, age, found := p.lookUp(entry)
	if found && age <= recheckAge {
		p.logCache("cache hit", whyHit, entry)
		return cached
	}
	if found {
		p.logCache("cache miss", "the entry is old", entry)
	}
	p.learn(ctx, entry, func(latest Model) { model = latest })
	return model
}

func (p Program) learn(ctx context.Context, entry cacheEntry, publish func(Model)) {
	p.walk(ctx, publish, func(model Model, sound bool) {
		p.keep(entry, model, sound)
		publish(model)
	})
}

// ParsePage reads one saved help page.
func ParsePage(ctx context.Context, name string, raw []byte, parsers []plugins.Plugin, log hclog.Logger) Model {
	session := plugins.Start(ctx, parsers, warnOfPlugin(log))
	defer session.Close()
	reading := session.Parse([]sdk.Request{{Kind: sdk.Help, Name: name, Input: Clean(raw)}})[0]
	return ModelOf(name, reading)
}

// ModelOf returns the model of a program that one page describes.
func ModelOf(name string, reading plugins.Reading) Model {
	model := Model{
		Command:    reading.Command,
		Plugin:     reading.Plugin,
		Format:     reading.Format,
		Confidence: reading.Confidence,
	}
	model.Name = name // a reply can never name the program
	return model
}

func warnOfPlugin(log hclog.Logger) func(plugins.Plugin, error) {
	return func(plugin plugins.Plugin, err error) {
		log.Warn("a plugin is passed over; fix it or remove it", "plugin", plugin.Name, "cause", err)
	}
}
