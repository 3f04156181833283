package discover

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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
	batchSize = 16
	listTime  = 8 * time.Second
)

// walker reads the help of a program and of its subcommands, breadth first.
type walker struct {
	Program
	reader
	pages int

	mutex sync.Mutex // guards the tree, and sound
	root  *node
	sound bool
	// pluginFailed is set while mutex may be held.
	pluginFailed atomic.Bool
}

// walk probes the whole tree. The model is sound, and so fit to cache, if no probe and no plugin
// failed. If the walk is slow, partial gets what is known at listTime. done gets the model
// before the plugins' hosts are taken down, which nobody need wait for.
func (p Program) walk(ctx context.Context, partial func(Model), done func(model Model, sound bool)) {
	w := &walker{Program: p, sound: true, root: &node{}}
	w.root.attempts, w.root.given = p.attempts(nil)
	w.session = plugins.Start(ctx, p.Plugins, func(plugin plugins.Plugin, err error) {
		warnOfPlugin(p.Log)(plugin, err)
		w.pluginFailed.Store(true)
	})
	defer w.session.Close()
	published := make(chan struct{})
	timer := time.AfterFunc(listTime, func() {
		defer close(published)
		partial(w.model())
	})
	for pending := []*node{w.root}; len(pending) > 0 && ctx.Err() == nil; {
		size := min(len(pending), batchSize)
		again, children := w.step(ctx, pending[:size])
		pending = slices.Concat(again, pending[size:], children)
	}
	if !timer.Stop() {
		<-published
	}
	done(w.model(), w.sound && !w.pluginFailed.Load() && ctx.Err() == nil)
}

// markUnsound keeps the model out of the cache.
func (w *walker) markUnsound() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.sound = false
}

// step makes the next attempt for each node. It returns the nodes that need another, and the
// children of those that are done.
func (w *walker) step(ctx context.Context, nodes []*node) (again, children []*node) {
	probes := w.runProbes(ctx, nodes)
	w.parseAll(nodes, probes)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for i, n := range nodes {
		got := probes[i]
		if w.KeepHelp {
			n.show(got.page, got.reading.Confidence > 0)
		}
		next := w.consider(n, got)
		w.logProbe(n, got, next)
		if len(n.attempts) > 0 {
			again = append(again, n)
			continue
		}
		w.consult(ctx, n)
		if n == w.root && n.reading.Confidence == 0 && n.shown == "" {
			w.sound = false
			if ctx.Err() == nil {
				w.Log.Warn("no help could be read, so the tool takes only args and stdin; see --help-command and --spec",
					"program", w.Name())
			}
		}
		children = append(children, w.expand(n)...)
	}
	return again, children
}

// consult asks the other sources about a node whose help has been read, unless the user chose its pages.
func (w *walker) consult(ctx context.Context, n *node) {
	q := &Query{Program: w.Program, Path: n.path, Pages: n.pages, reader: &w.reader}
	n.pages = nil
	if n.given {
		return
	}
	for above := n.parent; above != nil; above = above.parent {
		q.Above = slices.Insert(q.Above, 0, above.reading.Command)
	}
	n.reading = q.consult(ctx, n.findings)
	w.sound = w.sound && !q.failed
}

// probe is one attempt at a node's help, and what came of it.
type probe struct {
	command HelpCommand
	// ended is set if the command ran to its end, and so gave the page.
	ended bool
	page  page
	// unread says why no plugin was shown the page.
	unread  string
	reading plugins.Reading
}

// runProbes takes the next attempt off each node, and runs them in parallel.
func (w *walker) runProbes(ctx context.Context, nodes []*node) []probe {
	probes := make([]probe, len(nodes))
	var running errgroup.Group
	running.SetLimit(max(8, 2*runtime.GOMAXPROCS(0)))
	for i, n := range nodes {
		if len(n.attempts) == 0 {
			continue
		}
		running.Go(func() error {
			probes[i] = w.runProbe(ctx, n)
			return nil
		})
	}
	_ = running.Wait()
	return probes
}

func (w *walker) runProbe(ctx context.Context, n *node) probe {
	command := n.attempts[0]
	n.attempts = n.attempts[1:]
	timeout := probeTime
	if n != w.root {
		timeout *= 2 // they share the machine
	}
	got, err := command.run(ctx, timeout)
	if err != nil && ctx.Err() == nil {
		w.Log.Warn("a help probe failed", "command", command.String(), "cause", err)
		n.attempts = nil // what hangs or floods once is not asked again
		w.markUnsound()
	}
	return probe{command: command, ended: err == nil, page: got}
}

// parseAll has the plugins read the pages that are worth it, in one batch.
func (w *walker) parseAll(nodes []*node, probes []probe) {
	var requests []sdk.Request
	var asked []*probe
	for i, n := range nodes {
		got := &probes[i]
		switch {
		case strings.TrimSpace(got.page.text) == "":
			got.unread = "it printed nothing"
		case n.repeatsAncestor(got.page.text):
			got.unread = "it repeats the help of a command above it"
		case got.page.isManual() && len(n.attempts) > 0 && !n.given:
			got.unread = "it is a manual, and there may be a shorter page"
		default:
			requests = append(requests, sdk.Request{Kind: sdk.Help, Name: w.Name(), Path: n.path, Input: got.page.text})
			asked = append(asked, got)
		}
	}
	for i, reading := range w.session.Parse(requests) {
		asked[i].reading = reading
	}
}

// consider keeps what a page says, and leaves in n.attempts what is still worth trying. If there is
// any, the result says why.
func (w *walker) consider(n *node, probed probe) (whyAnother string) {
	got := probed.page
	reading := probed.reading
	n.pages = append(n.pages, got.text)
	if reading.Confidence == 0 {
		return "no plugin recognised it"
	}
	first := n.take(probed)
	command := reading.Command
	isHelp := size(command) > 0 || got.exitCode == 0 && command.Usage != ""
	switch {
	case n.given:
		return "every --help-command is read"
	case !isHelp:
		return "it lists no flag or subcommand"
	case first && len(command.FullHelp) > 0 && !w.TopHelpOnly:
		n.attempts = []HelpCommand{w.asking(slices.Concat(n.path, command.FullHelp)...)}
		return "it points to fuller help"
	}
	n.attempts = got.referrals(n.attempts)
	return "it refers to another page"
}

// expand gives a node whose help has been read its children, and returns those whose help is needed.
func (w *walker) expand(n *node) []*node {
	hasOwnPage := n.reading.Confidence > 0 && (len(n.reading.Command.Subcommands) == 0 || !n.listsSiblings())
	if !hasOwnPage && w.onlyPolicyNames(n) {
		// It may be a typo, so the model does not vouch for it.
		n.parent.children = slices.DeleteFunc(n.parent.children, func(child *node) bool { return child == n })
		return nil
	}
	if n.listsSiblings() {
		n.reading.Command.Subcommands = nil
	}
	var unread []*node
	known := w.root.command()
	named := w.named(n.path)
	checker := w.Calls.For(&known)
	for _, name := range checker.Named(n.path) {
		if n.reading.Command.Subcommand(name) == nil {
			named = append(named, spec.Command{Name: name})
		}
	}
	for _, sub := range Merge(findingOf(n.reading.Command), findingOf(spec.Command{Subcommands: named})).Command.Subcommands {
		child := &node{path: slices.Concat(n.path, []string{sub.Name}), parent: n, listed: sub}
		n.children = append(n.children, child)
		// A plugin may describe a subcommand in full from its parent's page.
		lacksPage := size(sub) == 0 && sub.Name != "help"
		if lacksPage && len(child.path) <= maxDepth && w.pages < maxPages && checker.NeedsHelp(child.path) {
			w.pages++
			child.attempts, child.given = w.attempts(child.path)
			unread = append(unread, child)
		}
	}
	return unread
}

// onlyPolicyNames reports whether a node is neither on its parent's page nor in a help command.
func (w *walker) onlyPolicyNames(n *node) bool {
	if n.parent == nil {
		return false
	}
	given := spec.Command{Subcommands: w.named(n.parent.path)}
	return n.parent.reading.Command.Subcommand(n.listed.Name) == nil && given.Subcommand(n.listed.Name) == nil
}

func (w *walker) model() Model {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	reading := w.root.reading.Reading
	reading.Command = w.root.command()
	model := ModelOf(w.Name(), reading)
	model.Origins = w.root.origins(map[string]Origins{})
	model.Help = w.root.digest()
	return model
}
