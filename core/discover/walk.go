package discover

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

const (
	maxDepth = 4
	maxPages = 600
	// batchSize is small enough that a slow tree has something to show when listTime is up.
	batchSize = 32
	listTime  = 8 * time.Second
)

// node is one command of the tree that is being walked.
type node struct {
	path   []string
	parent *node
	// listed is what the parent's page says of it.
	listed spec.Command
	// attempts holds the arguments still to be tried for its help.
	attempts [][]string
	text     string
	reading  plugins.Reading
	children []*node
}

type walker struct {
	Program
	session *plugins.Session
	pages   int

	mutex sync.Mutex // guards the tree, and sound
	root  *node
	sound bool
}

// walk probes the whole tree. The model is sound, and so fit to cache, if no probe and no plugin
// failed. If the walk is slow, partial gets what is known at listTime.
func (p Program) walk(ctx context.Context, partial func(Model)) (model Model, sound bool) {
	w := &walker{Program: p, sound: true, root: &node{attempts: p.attempts(nil)}}
	w.session = plugins.Start(ctx, p.Plugins, func(plugin plugins.Plugin, err error) {
		warnOfPlugin(p.Log)(plugin, err)
		w.spoil()
	})
	defer w.session.Close()
	if partial != nil {
		published := make(chan struct{})
		timer := time.AfterFunc(listTime, func() {
			defer close(published)
			partial(w.model())
		})
		defer func() {
			if !timer.Stop() {
				<-published
			}
		}()
	}
	for pending := []*node{w.root}; len(pending) > 0 && ctx.Err() == nil; {
		size := min(len(pending), batchSize)
		again, children := w.step(ctx, pending[:size])
		pending = slices.Concat(again, pending[size:], children)
	}
	return w.model(), w.sound && ctx.Err() == nil
}

func (w *walker) spoil() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.sound = false
}

// attempts lists the ways to ask a command for its help.
func (p Program) attempts(path []string) [][]string {
	switch {
	case len(path) == 0 && len(p.HelpCommands) > 0:
		return p.HelpCommands[:1]
	case p.TopHelpOnly && len(path) > 0:
		return nil
	case p.TopHelpOnly:
		return [][]string{{"--help"}}
	}
	return [][]string{slices.Concat(path, []string{"--help"}), slices.Concat(path, []string{"-h"}), slices.Concat([]string{"help"}, path)}
}

// step makes the next attempt for each node. It returns the nodes that need another, and the
// children of those that are done.
func (w *walker) step(ctx context.Context, nodes []*node) (again, children []*node) {
	pages, readings := w.read(ctx, nodes)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for i, n := range nodes {
		if n.consider(pages[i], readings[i]); len(n.attempts) > 0 {
			again = append(again, n)
			continue
		}
		if n == w.root && n.reading.Confidence == 0 {
			w.sound = false
			if ctx.Err() == nil {
				w.Log.Warn("no help could be read, so the tool takes only args and stdin; see --help-command and --spec", "program", w.Name())
			}
		}
		children = append(children, w.expand(n)...)
	}
	return again, children
}

// read probes in parallel and parses in one batch.
func (w *walker) read(ctx context.Context, nodes []*node) ([]page, []plugins.Reading) {
	pages := make([]page, len(nodes))
	var probes errgroup.Group
	probes.SetLimit(max(8, 2*runtime.GOMAXPROCS(0)))
	for i, n := range nodes {
		if len(n.attempts) == 0 {
			continue
		}
		probes.Go(func() (err error) {
			args := n.attempts[0]
			n.attempts = n.attempts[1:]
			if pages[i], err = w.probe(ctx, args); err != nil && ctx.Err() == nil {
				w.Log.Warn("a help probe failed", "command", strings.Join(slices.Concat([]string{w.Name()}, w.FixedArgs, args), " "), "cause", err)
				n.attempts = nil // what hangs or floods once is not asked again
				w.spoil()
			}
			return nil
		})
	}
	_ = probes.Wait()
	var requests []sdk.Request
	var asked []int
	for i, n := range nodes {
		// A manual is long, and has a short form to try first.
		skip := strings.TrimSpace(pages[i].text) == "" || n.repeatsAncestor(pages[i].text) || pages[i].isManual() && len(n.attempts) > 0
		if !skip {
			requests = append(requests, sdk.Request{Kind: sdk.Help, Name: w.Name(), Path: n.path, Input: pages[i].text})
			asked = append(asked, i)
		}
	}
	readings := make([]plugins.Reading, len(nodes))
	for j, reading := range w.session.Parse(requests) {
		readings[asked[j]] = reading
	}
	return pages, readings
}

// repeatsAncestor spots a program that answers `sub --help` with its general help.
func (n *node) repeatsAncestor(text string) bool {
	for ancestor := n.parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.text != "" && strings.Contains(text, strings.TrimSpace(ancestor.text)) {
			return true
		}
	}
	return false
}

func size(command spec.Command) int { return len(command.Options) + len(command.Subcommands) }

// consider keeps a reading if it is the best so far, and decides whether to try on.
func (n *node) consider(got page, reading plugins.Reading) {
	if reading.Confidence == 0 {
		return
	}
	first := size(n.reading.Command) == 0
	if n.reading.Confidence == 0 || size(reading.Command) > 0 {
		if first {
			n.text, n.reading = got.text, reading
		} else {
			n.reading.Command = merged(reading.Command, n.reading.Command)
		}
	}
	if size(reading.Command) > 0 || got.exitCode == 0 && reading.Command.Usage != "" {
		n.attempts = nil
		if first && len(reading.Command.FullHelp) > 0 {
			n.attempts = [][]string{slices.Concat(n.path, reading.Command.FullHelp)}
		}
	}
}

// merged adds to a command what only another page of it says.
func merged(command, other spec.Command) spec.Command {
	known := map[string]bool{}
	for _, option := range command.Options {
		for _, name := range option.Names {
			known[name] = true
		}
	}
	for _, option := range other.Options {
		if !slices.ContainsFunc(option.Names, func(name string) bool { return known[name] }) {
			command.Options = append(command.Options, option)
		}
	}
	for _, sub := range other.Subcommands {
		if !slices.ContainsFunc(command.Subcommands, func(own spec.Command) bool { return own.Name == sub.Name }) {
			command.Subcommands = append(command.Subcommands, sub)
		}
	}
	if len(command.Positionals) == 0 {
		command.Positionals = other.Positionals
	}
	command.Summary, command.Usage = cmp.Or(command.Summary, other.Summary), cmp.Or(command.Usage, other.Usage)
	command.FullHelp = other.FullHelp
	return command
}

func (w *walker) expand(n *node) []*node {
	if n.parent != nil && sameSubcommands(n.reading.Command, n.parent.reading.Command) {
		n.reading.Command.Subcommands = nil // the page lists its siblings
	}
	var unread []*node
	for _, sub := range n.reading.Command.Subcommands {
		child := &node{path: slices.Concat(n.path, []string{sub.Name}), parent: n, listed: sub}
		n.children = append(n.children, child)
		// A plugin may describe a subcommand in full from its parent's page.
		if size(sub) == 0 && sub.Name != "help" && len(child.path) <= maxDepth && w.pages < maxPages {
			w.pages++
			child.attempts = w.attempts(child.path)
			unread = append(unread, child)
		}
	}
	return unread
}

func sameSubcommands(a, b spec.Command) bool {
	return slices.EqualFunc(a.Subcommands, b.Subcommands, func(x, y spec.Command) bool { return x.Name == y.Name })
}

func (w *walker) model() Model {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	reading := w.root.reading
	reading.Command = w.root.command()
	return modelOf(w.Name(), reading)
}

func (n *node) command() spec.Command {
	command := n.listed
	if n.reading.Confidence > 0 {
		command = n.reading.Command
		command.Name, command.Summary = n.listed.Name, cmp.Or(n.listed.Summary, command.Summary)
		if len(n.listed.Aliases) > 0 {
			command.Aliases = n.listed.Aliases
		}
	}
	if len(n.children) > 0 {
		command.Subcommands = make([]spec.Command, len(n.children))
		for i, child := range n.children {
			command.Subcommands[i] = child.command()
		}
	}
	return command
}
