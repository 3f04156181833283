package discover

import (
	"iter"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// These bound what is read unasked. A call can reach any page.
const (
	// maxListPages bounds the pages beyond Program.Listed that are read in search of tools to list.
	maxListPages   = 100
	maxAheadPages  = 600
	aheadTime      = time.Minute
	maxSurveyDepth = 6
	// MaxWholePages and MaxWholeTime bound Program.Model.
	MaxWholePages = 2000
	MaxWholeTime  = 5 * time.Minute
)

// unhurried is the number of pages that are read at once while nobody waits for them.
const unhurried = 2

// hurried is that number while somebody does.
func hurried() int { return max(8, 2*runtime.GOMAXPROCS(0)) }

// sustained is that number for a long run. More would only bring slow pages closer to their time limit.
func sustained() int { return max(4, 2*runtime.GOMAXPROCS(0)) }

// survey reads the nodes that wanted returns, in order, some at once, until it returns none that is
// unread. wanted is asked again as pages come, under the tree's lock, so a slow page delays no other.
func (t *tree) survey(atOnce int, wanted func() []*node) {
	release := t.reader.hold()
	defer release()
	running := map[*node]bool{}
	ended := make(chan *node, atOnce)
	var queue []*node
	// expiry saves asking after each of many cached pages.
	var expiry time.Time
	for {
		t.mutex.Lock()
		if time.Now().After(expiry) || len(running) == 0 {
			queue = slices.DeleteFunc(slices.Clone(wanted()), func(n *node) bool { return n.isRead })
			expiry = time.Now().Add(5 * time.Millisecond)
		}
		t.mutex.Unlock()
		for ; len(queue) > 0 && len(running) < atOnce && t.ctx.Err() == nil; queue = queue[1:] {
			if n := queue[0]; !running[n] {
				running[n] = true
				go func() {
					t.read(n)
					ended <- n
				}()
			}
		}
		if len(running) == 0 {
			return
		}
		n := <-ended
		delete(running, n)
		if t.hasChildren(n) {
			expiry = time.Time{}
		}
	}
}

func (t *tree) hasChildren(n *node) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return len(n.children) > 0
}

// favourites yields the root, and the known nodes on the way to the commands that the call policy
// names and to the everyday ones, each once.
func (t *tree) favourites() iter.Seq[*node] {
	return t.along(slices.Concat(t.Calls.Allow, t.Profile.Everyday, t.Calls.Deny))
}

// along yields the root, and the known nodes on the way to some commands, each once.
func (t *tree) along(commands []string) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if !yield(t.root) {
			return
		}
		seen := map[*node]bool{}
		for _, entry := range commands {
			n := t.root
			for word := range strings.FieldsSeq(entry) {
				n = n.child(word)
				if n == nil {
					break
				}
				if !seen[n] && !yield(n) {
					return
				}
				seen[n] = true
			}
		}
	}
}

// inOrder yields the known nodes as a list ranks them: favourites, then shallow ones, where each
// group gives its first member before any gives a second.
func (t *tree) inOrder() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		isFavourite := map[*node]bool{}
		for n := range t.favourites() {
			isFavourite[n] = true
			if !yield(n) {
				return
			}
		}
		for level := range t.levels() {
			for _, n := range level {
				if !isFavourite[n] && !yield(n) {
					return
				}
			}
		}
	}
}

// levels yields the known nodes of each depth, from the program's own subcommands down.
func (t *tree) levels() iter.Seq[[]*node] {
	return func(yield func([]*node) bool) {
		groups := []*node{t.root}
		for range maxSurveyDepth {
			var level []*node
			for position := 0; len(groups) > 0; position++ {
				groups = slices.DeleteFunc(groups, func(group *node) bool { return position >= len(group.children) })
				for _, group := range groups {
					level = append(level, group.children[position])
				}
			}
			if len(level) == 0 || !yield(level) {
				return
			}
			groups = slices.Clone(level)
		}
	}
}

// forList returns the nodes that decide what a list holds. One that is unread is taken for a tool.
func (t *tree) forList() (nodes []*node) {
	tools := 0
	pages := 0
	for n := range t.inOrder() {
		nodes = append(nodes, n)
		if n.permitted && n.listed.Name != "help" && !slices.Contains(n.path, "completion") && !IsGroup(n.command()) {
			tools++
		}
		if n.page != nil || !n.isRead {
			pages++
		}
		if tools > t.Listed || pages > t.Listed+maxListPages {
			break
		}
	}
	return nodes
}

// IsGroup reports whether a command only groups others.
func IsGroup(command *spec.Command) bool {
	return len(command.Subcommands) > 0 && !slices.ContainsFunc(command.Options, func(option spec.Option) bool {
		return !option.Inherited && !slices.Contains(option.Names, "--help")
	})
}

// readAhead reads pages that nobody has asked for, within bounds, for as long as needed says. That is
// asked under the tree's lock.
func (t *tree) readAhead(atOnce int, needed func() bool) {
	deadline := time.Now().Add(aheadTime)
	t.survey(atOnce, func() (nodes []*node) {
		if time.Now().After(deadline) || !needed() {
			return nil
		}
		for n := range t.inOrder() {
			if n.page != nil || !n.isRead {
				nodes = append(nodes, n)
			}
			if len(nodes) >= maxAheadPages {
				break
			}
		}
		return nodes
	})
}

// readWhole reads the favourites, and each level that fits in the limits. If any command is left
// unread, it returns the depth down to which none is.
func (t *tree) readWhole() (depth *int) {
	deadline := time.Now().Add(MaxWholeTime)
	t.survey(sustained(), func() []*node {
		if time.Now().After(deadline) {
			return nil
		}
		nodes := slices.AppendSeq(t.forList(), t.favourites())
		pages := 0
		for level := range t.levels() {
			level = slices.DeleteFunc(slices.Clone(level), func(n *node) bool { return n.isRead && n.page == nil })
			pages += len(level)
			if pages > MaxWholePages {
				break
			}
			nodes = append(nodes, level...)
			if countUnread(level) > sustained() {
				break // the size of the next level is not known yet
			}
		}
		return nodes
	})
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if shallowest, found := t.root.shallowestUnread(); found {
		return new(max(shallowest-1, 0))
	}
	return nil
}

func countUnread(nodes []*node) (count int) {
	for _, n := range nodes {
		if !n.isRead {
			count++
		}
	}
	return count
}

// shallowestUnread returns the least depth of an unread node at or below n.
func (n *node) shallowestUnread() (depth int, found bool) {
	if !n.isRead {
		return len(n.path), true
	}
	for _, child := range n.children {
		if below, unread := child.shallowestUnread(); unread && (!found || below < depth) {
			depth = below
			found = true
		}
	}
	return depth, found
}
