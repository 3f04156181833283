// Package changes says, briefly, what a call did to the files in its gated grants.
package changes

import (
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// maxNames bounds the names that are remembered. Past it, a folder stands for all that is in it.
const maxNames = 20_000

// clockTick is the coarsest step of the clock that stamps files.
const clockTick = 10 * time.Millisecond

// Tracker is the sandbox.Witness of one call. Its zero value is ready.
type Tracker struct {
	// Next, if set, sees each change too.
	Next sandbox.Witness

	root name
	// unrecorded is set once something has changed inside a folder that stands for its content.
	unrecorded bool
}

// name is a path that the call has touched, or a folder on the way to one.
type name struct {
	parent   *name
	entry    string
	children map[string]*name
	// weight counts the names below this one.
	weight int

	// touched is set once existed, exists and before are known.
	touched         bool
	existed, exists bool
	before          fs.FileInfo
	// rewritten is set where the content may differ though the size and the time do not.
	rewritten bool
	// whole is set where nothing below is remembered, and crowded where that is for lack of room.
	whole, crowded bool
}

// Observe implements sandbox.Witness.
func (t *Tracker) Observe(change sandbox.Change, act func() error) error {
	if t.root.weight > maxNames {
		t.makeRoom()
	}
	from := t.touch(change.Path, change.Kind)
	var to *name
	if change.To != "" {
		to = t.touch(change.To, change.Kind)
	}
	err := t.pass(change, act)
	if err == nil {
		t.apply(change, from, to)
	}
	from.forgetIfAbsent()
	to.forgetIfAbsent()
	return err
}

func (t *Tracker) pass(change sandbox.Change, act func() error) error {
	if t.Next == nil {
		return act()
	}
	return t.Next.Observe(change, act)
}

// touch returns the name for a path, or nil if a folder above stands for it.
func (t *Tracker) touch(path string, kind sandbox.ChangeKind) *name {
	n := &t.root
	for entry := range strings.SplitSeq(path[1:], "/") {
		if n.whole {
			t.unrecorded = true
			return nil
		}
		n = n.child(entry)
	}
	if n.touched {
		return n
	}
	n.touched = true
	if kind != sandbox.Create {
		var err error
		n.before, err = os.Lstat(path)
		n.existed = !os.IsNotExist(err)
		n.exists = n.existed
	}
	if kind == sandbox.Modify && n.before != nil {
		// A write in the same tick as the last one would leave no trace in the file's times.
		time.Sleep(min(clockTick, clockTick-time.Since(changeTime(n.before))))
	}
	return n
}

func (t *Tracker) apply(change sandbox.Change, from, to *name) {
	if from != nil && (change.Kind == sandbox.Modify || change.Kind == sandbox.Remove) {
		from.rewritten = true
	}
	switch change.Kind {
	case sandbox.Create:
		t.replace(from, true)
	case sandbox.Remove:
		t.replace(from, false)
	case sandbox.Exchange:
		t.replace(from, true)
		t.replace(to, true)
	case sandbox.Move:
		// Renaming a file onto another of its own names does nothing.
		stays := from != nil && (to == nil || to.exists) && isThere(change.Path)
		t.replace(from, stays)
		t.replace(to, true)
	}
}

func isThere(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// replace notes that a name now stands for something else, or for nothing.
func (t *Tracker) replace(n *name, exists bool) {
	if n == nil {
		return
	}
	t.unrecorded = t.unrecorded || n.weight > 0
	n.exists = exists
	n.makeWhole()
}

// makeRoom gives up the detail of the deepest folder that holds a good share of the names.
func (t *Tracker) makeRoom() {
	n := &t.root
	for {
		heaviest := &name{}
		for _, child := range n.children {
			if child.weight > heaviest.weight {
				heaviest = child
			}
		}
		if heaviest.weight < maxNames/16 {
			break
		}
		n = heaviest
	}
	n.crowded = true
	n.makeWhole()
}

func (n *name) child(entry string) *name {
	if child := n.children[entry]; child != nil {
		return child
	}
	if n.children == nil {
		n.children = map[string]*name{}
	}
	child := &name{parent: n, entry: strings.Clone(entry)}
	n.children[child.entry] = child
	n.addWeight(1)
	return child
}

func (n *name) addWeight(names int) {
	for ; n != nil; n = n.parent {
		n.weight += names
	}
}

func (n *name) makeWhole() {
	n.addWeight(-n.weight)
	n.children = nil
	n.whole = true
}

// forgetIfAbsent drops a temporary file's name.
func (n *name) forgetIfAbsent() {
	if n == nil || n.existed || n.exists || n.parent.children[n.entry] != n {
		return
	}
	delete(n.parent.children, n.entry)
	n.parent.addWeight(-1 - n.weight)
}
