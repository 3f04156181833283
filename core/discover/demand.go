package discover

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

// maxSearched is the most unread pages that are searched for an alias, or for an entry of the call policy.
const maxSearched = 200

// At returns the program's command once the pages on the way to a subcommand have been read.
func (m Model) At(path []string) *spec.Command {
	t := m.tree
	if t == nil {
		return &m.Command
	}
	release := t.reader.hold()
	defer release()
	n := t.root
	t.read(n)
	for _, word := range path {
		n = t.childOf(n, word)
		if n == nil {
			break
		}
		t.demand(n)
	}
	return t.known()
}

// demand reads a subcommand's page for a call. One that failed before any call needed it gets a second
// try, since it then shared the machine with others.
func (t *tree) demand(n *node) {
	t.mutex.Lock()
	hasFailed := n.page != nil && n.page.unsound && n.page.Confidence == 0
	if hasFailed && !n.demanded && len(n.children) == 0 {
		n.isRead = false
	}
	n.demanded = true
	t.mutex.Unlock()
	t.read(n)
}

func (t *tree) childOf(n *node, word string) *node {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return n.child(word)
}

// For returns the program's command once every page has been read that could decide how an argv is
// read. That is each command that its words could name, whichever of them are really values.
func (m Model) For(args []string) *spec.Command {
	t := m.tree
	if t == nil {
		return &m.Command
	}
	release := t.reader.hold()
	defer release()
	t.read(t.root)
	reached := []*node{t.root}
	// next holds the commands whose subcommand is still to come.
	next := map[*node]bool{t.root: true}
	for i, word := range args {
		for _, n := range reached {
			if !spec.IsSubcommandName(word) {
				if next[n] { // a flag may hide which word is the subcommand
					guarded := callpolicy.Policy{Deny: slices.Concat(t.Calls.Deny, t.Calls.Ask)}
					t.survey(hurried(), func() []*node { return t.namedBy(guarded, n) })
				}
				continue
			}
			child := t.childOf(n, word)
			mayBeValue := i > 0 && t.takesValue(n, args[i-1])
			if child == nil && next[n] && !mayBeValue {
				t.survey(hurried(), func() []*node { return t.mayHaveAliases(n) })
				child = t.childOf(n, word)
			}
			next[n] = next[n] && mayBeValue
			if child != nil && !slices.Contains(reached, child) {
				t.demand(child)
				reached = append(reached, child)
				next[child] = true
			}
		}
	}
	return t.known()
}

// takesValue reports whether a word is one of a command's flags, and takes the next word.
func (t *tree) takesValue(n *node, word string) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return strings.HasPrefix(word, "-") && slices.ContainsFunc(n.command().Options, func(option spec.Option) bool {
		return option.Value == spec.RequiredValue && slices.Contains(option.Names, word)
	})
}

// mayHaveAliases returns the children whose own pages could show that an unknown word stands for them.
// Of very many, it returns only those that the call policy names.
func (t *tree) mayHaveAliases(n *node) []*node {
	if len(n.children) <= maxSearched {
		return n.children
	}
	return t.namedBy(t.Calls, n)
}

// namedBy returns the children that a policy names.
func (t *tree) namedBy(policy callpolicy.Policy, n *node) []*node {
	named := policy.For(t.root.command()).Named(n.path)
	return slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool {
		return !slices.Contains(named, child.listed.Name)
	})
}

// reportUnmatched warns of the entries of the call policy that stand for nothing in the program. In a tree
// that is too large to search, only a subcommand's exact name can be known to.
func (p Program) reportUnmatched(m Model) {
	t := m.tree
	if t == nil || p.Calls.IsZero() {
		p.ReportUnmatched(&m.Command)
		return
	}
	isWhole := t.searchUnmatched()
	if t.ctx.Err() != nil {
		return
	}
	if !isWhole {
		p.Calls = callpolicy.Policy{
			Allow: exactNames(p.Calls.Allow), Deny: exactNames(p.Calls.Deny), Ask: exactNames(p.Calls.Ask),
		}
	}
	p.ReportUnmatched(t.known())
}

// searchUnmatched reads pages while an entry of the call policy matches nothing. It reports whether none is left.
func (t *tree) searchUnmatched() (isWhole bool) {
	hasUnmatched := func() bool { return len(t.Calls.For(t.root.command()).Unmatched()) > 0 }
	t.survey(hurried(), func() []*node {
		if !hasUnmatched() {
			return nil
		}
		return slices.Collect(t.along(slices.Concat(t.Calls.Allow, t.Calls.Deny, t.Calls.Ask)))
	})
	t.readAhead(hurried(), func() bool {
		return hasUnmatched() && countUnread(slices.Collect(t.inOrder())) <= maxSearched
	})
	t.mutex.Lock()
	defer t.mutex.Unlock()
	_, hasUnread := t.root.shallowestUnread()
	return !hasUnread
}

func exactNames(entries []string) []string {
	isGlob := func(entry string) bool { return strings.ContainsAny(entry, "*?[") }
	return slices.DeleteFunc(slices.Clone(entries), isGlob)
}

// ReportUnmatched warns of each entry of the call policy that matches nothing in a model.
func (p Program) ReportUnmatched(model *spec.Command) {
	for _, entry := range p.Calls.For(model).Unmatched() {
		p.Log.Warn(entry+" matches nothing that help lists; check its spelling", "program", p.Name())
	}
}
