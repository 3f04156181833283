package discover

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// tree holds the commands of one program, as far as they are known. A command's page is read once,
// by whoever needs it first.
type tree struct {
	Program
	// ctx ends the probes.
	ctx    context.Context
	cache  cache
	reader *reader
	// takesOld lets a cached page be used though it may be out of date. tookOld is set once such a page has been.
	takesOld, tookOld atomic.Bool
	// probed is set once a page has not come from the cache.
	probed atomic.Bool
	// changed gets a value, if it has room, whenever more is known.
	changed chan struct{}
	// listable gets a value, if it has room, when a list need not wait for the rest of the program's own page.
	listable chan struct{}

	mutex sync.Mutex // guards the nodes' changing fields
	root  *node
}

// node is one command of a tree.
type node struct {
	path   []string
	parent *node
	// listed is what the parent's page says of it.
	listed spec.Command
	// doubtful is set where only the call policy names it. That may be a typo, so the model has
	// it only once it has a page of its own.
	doubtful bool
	// unproven is set where only an executable's name suggests it, until its usage names it too.
	unproven bool
	// permitted is set if the call policy lets it run.
	permitted bool
	// reading is held while its page is read.
	reading sync.Mutex

	// isRead is set once page is final, and from the start where none is to be read.
	isRead   bool
	page     *record
	children []*node
	// demanded is set once a call has needed the page.
	demanded bool
	// built is the last result of command, until something at or below the node changes.
	built *spec.Command
}

func (p Program) newTree(ctx context.Context) *tree {
	return &tree{
		Program:  p,
		ctx:      ctx,
		cache:    p.openCache(),
		reader:   p.newReader(lingering(ctx)),
		changed:  make(chan struct{}, 1),
		listable: make(chan struct{}, 1),
		root:     &node{permitted: true},
	}
}

// read returns once a node's page has been read, or has failed to be.
func (t *tree) read(n *node) {
	n.reading.Lock()
	defer n.reading.Unlock()
	t.mutex.Lock()
	isRead := n.isRead
	t.mutex.Unlock()
	if isRead {
		return
	}
	page := t.cached(n)
	if page == nil {
		page = t.ask(n)
	}
	t.settle(n, page, true)
}

// ask puts a node to its help and then to the other sources, and caches the answer if it is sound.
func (t *tree) ask(n *node) *record {
	t.probed.Store(true)
	release := t.reader.hold()
	defer release()
	t.reader.start()
	help := t.helpOf(n)
	outline := func() { // enough for a first list
		if n == t.root {
			t.settle(n, help.record(help.merged), false)
		}
	}
	if n == t.root && !help.given {
		go help.shelf() // while the plugins load
		help.onlyManualLeft = func() {
			if size(help.Found) == size(help.merged.Command) { // the outline has it all
				signal(t.listable)
			}
		}
	}
	help.read(t.ctx, outline)
	// A client may stop the server as soon as it has the outline, and do so every time.
	ctx := t.ctx
	if n == t.root && !help.failed {
		ctx = t.reader.ctx
	}
	merged := help.merged
	if !help.given {
		outline()
		merged = help.consult(ctx, help.findings)
	}
	page := help.record(merged)
	if n.parent != nil && listsSiblings(n.listed.Name, &page.Command, &help.Above[len(help.Above)-1]) {
		page.Command.Subcommands = nil
		page.OfParent = true
	}
	page.Absent = help.isAbsent()
	hasNoHelp := n == t.root && page.Confidence == 0 && page.Shown == ""
	if hasNoHelp && t.ctx.Err() == nil {
		t.Log.Warn("no help could be read, so the tool takes only args and stdin; see --help-command and --spec",
			"program", t.Name())
	}
	// Where a manual stands in for a page that hangs, the wait is not worth repeating.
	isMissing := help.hung && len(page.Command.Options) == 0
	page.unsound = hasNoHelp || isMissing || help.failed || t.reader.hasFailed() || ctx.Err() != nil
	t.keep(n, page)
	return page
}

func (t *tree) helpOf(n *node) *helpSource {
	help := &helpSource{Query: &Query{Program: t.Program, Path: n.path, reader: t.reader}}
	help.attempts, help.given = t.attempts(n.path)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for above := n.parent; above != nil; above = above.parent {
		command := above.listed
		if above.page != nil {
			command = above.page.Command
			help.ancestors = append(help.ancestors, above.page.Text)
		}
		help.Above = slices.Insert(help.Above, 0, command)
	}
	if help.takesTrailingHelp() && !help.given && !t.TopHelpOnly {
		help.attempts = []HelpCommand{t.asking(slices.Concat(n.path, trailingHelp)...)}
	}
	return help
}

// settle gives a node its page. With the final one, it gets its children.
func (t *tree) settle(n *node, page *record, final bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	n.page = page.withoutDoubtful(slices.Concat(t.Calls.DenyFlags, t.Calls.AskFlags))
	n.isRead = final
	n.unproven = n.unproven && !namesSubcommand(page.Command.Usage, t.Name(), n.listed.Name)
	n.forget()
	if final && n.isVouchedFor() {
		t.expand(n)
		n.forget()
	}
	signal(t.changed)
}

func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func (n *node) forget() {
	for ; n != nil; n = n.parent {
		n.built = nil
	}
}

func (n *node) isVouchedFor() bool {
	if n.unproven || n.page != nil && n.page.Absent {
		return false
	}
	return !n.doubtful || n.page != nil && n.page.Confidence > 0 && !n.page.OfParent
}

// expand gives a node its children: those of its page, of the user's help commands and of the call policy.
func (t *tree) expand(n *node) {
	if len(n.path) >= spec.MaxDepth {
		return
	}
	known := *n.command()
	for _, sub := range t.named(n.path) {
		if known.Subcommand(sub.Name) == nil {
			known.Subcommands = append(slices.Clip(known.Subcommands), sub)
		}
	}
	vouched := len(known.Subcommands)
	checker := t.Calls.For(t.root.command())
	named := checker.Named(n.path)
	for _, name := range named {
		if known.Subcommand(name) == nil {
			known.Subcommands = append(slices.Clip(known.Subcommands), spec.Command{Name: name})
		}
	}
	for i, sub := range known.Subcommands {
		path := slices.Concat(n.path, []string{sub.Name})
		child := &node{path: path, parent: n, listed: sub, doubtful: i >= vouched, permitted: checker.Permits(path)}
		if slices.Contains(n.page.Unproven, sub.Name) {
			child.doubtful = true
			child.unproven = !slices.Contains(named, sub.Name)
		}
		// A plugin may describe a subcommand in full from its parent's page.
		child.isRead = size(sub) > 0 || sub.Name == "help" || t.TopHelpOnly && !t.namesPage(path) ||
			!checker.NeedsHelp(path)
		n.children = append(n.children, child)
	}
}

// child returns the child that a word names, or nil.
func (n *node) child(word string) *node {
	for _, child := range n.children {
		if child.listed.Name == word || slices.Contains(child.command().Aliases, word) {
			return child
		}
	}
	return nil
}

// command returns the node and all below it, as far as they are known. The result never changes.
func (n *node) command() *spec.Command {
	if n.page == nil {
		return &n.listed
	}
	if n.built != nil {
		return n.built
	}
	command := n.listed
	if n.page.Confidence > 0 {
		command = n.page.Command
		command.Name = n.listed.Name
		command.Summary = cmp.Or(n.listed.Summary, command.Summary)
		if len(n.listed.Aliases) > 0 {
			command.Aliases = n.listed.Aliases
		}
	}
	if len(n.children) > 0 || len(n.path) >= spec.MaxDepth {
		command.Subcommands = make([]spec.Command, 0, len(n.children))
	}
	for _, child := range n.children {
		if child.isVouchedFor() {
			command.Subcommands = append(command.Subcommands, *child.command())
		}
	}
	n.built = &command
	return n.built
}

// known returns the program's command, as far as it is known.
func (t *tree) known() *spec.Command {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	command := *t.root.command()
	command.Name = t.Name()
	return &command
}

// model returns what is known. ok is false if that is not yet enough for a list.
func (t *tree) model() (model Model, ok bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	page := t.root.page
	if page == nil {
		return Model{}, false
	}
	model = Model{
		Command:    *t.root.command(),
		Plugin:     page.Plugin,
		Format:     page.Format,
		Confidence: page.Confidence,
		tree:       t,
	}
	model.Name = t.Name()
	if t.KeepHelp {
		model.Help = t.root.digest()
	}
	return model, true
}

// addOrigins adds those of the node and all below it.
func (n *node) addOrigins(all map[string]Origins) {
	if n.page != nil && len(n.page.Origins) > 0 && n.isVouchedFor() {
		all[strings.Join(n.path, " ")] = n.origins()
	}
	for _, child := range n.children {
		child.addOrigins(all)
	}
}

// origins returns those of the node's page, without the subcommands that turned out not to be installed.
func (n *node) origins() Origins {
	absent := map[string]bool{}
	for _, child := range n.children {
		absent[child.listed.Name] = !child.isVouchedFor()
	}
	origins := Origins{}
	for origin, facts := range n.page.Origins {
		facts = slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return absent[fact] })
		if len(facts) > 0 {
			origins[origin] = facts
		}
	}
	return origins
}
