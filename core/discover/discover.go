// Package discover learns what a program accepts: it probes its help, has plugins read it, and
// caches the result.
//
// Probes run in the Program's own sandbox, within limits of time and size. Learning never fails: a
// probe or a plugin that does is logged, and the model says less. Such a page is not cached.
//
// A tree of subcommands is read lazily: a Model holds what was known when it was made, and its methods
// wait for the pages that a call needs.
package discover

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/mask"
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
	// Listed is the most tools that a list holds. Their pages are read first.
	Listed int
	// KeepHelp fills Model.Help.
	KeepHelp bool
	// Known, if set, is the model, and nothing is probed for it.
	Known   *Model
	Plugins []plugins.Plugin
	// CacheDir is empty for no cache.
	CacheDir string
	Refresh  bool
	Log      hclog.Logger
	// Mask applies to what probes print, and so to the model and the cache.
	Mask *mask.Set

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
	// Depth is set where Program.Model left some commands unread. None is at this depth or above.
	Depth *int `json:"depth,omitempty"`
	// Provisional is set where pages that a list needs were still being read.
	Provisional bool `json:"-"`

	// tree, if set, can read the pages that Command lacks.
	tree *tree
}

// Name is the program's base name.
func (p Program) Name() string { return NameOf(p.Probes.Path) }

// NameOf returns the base name of a program.
func NameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".exe") }

// Outline returns a model of the program's own page, which reads the others on demand until ctx ends.
func (p Program) Outline(ctx context.Context) Model {
	model := p.knownModel()
	if p.Known == nil {
		t := p.newTree(ctx)
		release := t.reader.hold()
		defer release()
		t.read(t.root)
		model, _ = t.model()
	}
	p.reportUnmatched(model)
	return model
}

// Model returns the whole model and its origins, or as many levels of it as fit in the limits.
func (p Program) Model(ctx context.Context) Model {
	if p.Known != nil {
		return p.knownModel()
	}
	t := p.newTree(ctx)
	depth := t.readWhole()
	t.addTable()
	model, _ := t.model()
	model.Depth = depth
	model.Origins = map[string]Origins{}
	t.root.addOrigins(model.Origins)
	return model
}

func (p Program) knownModel() (model Model) {
	if p.Known != nil {
		model = *p.Known
	}
	model.Name = p.Name()
	return model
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
