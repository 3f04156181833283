package undo

import (
	"maps"
	"path/filepath"
	"slices"
)

// place is a name in a folder, wherever that folder is.
type place struct {
	folder *node
	name   string
}

// node is one name of a file, a link or a folder.
type node struct {
	// origin is zero for what the call made, and now for what it removed.
	origin, now place
	// holds and held are the known content of a folder, now and before the call.
	holds, held map[string]*node
	// file is nil for what the call made, and for the folders that it only passed through.
	file *oldFile
	// left is what was here when the call ended.
	left state
	// foreign is set on what another program made while the call ran.
	foreign bool
}

// oldFile is something that existed before the call, under one name or several.
type oldFile struct {
	number uint32
	before status
	// target is a link's, and attributes are anything else's, encoded.
	target, attributes string
	names              []*node
	// content is where the log has it, or 0.
	content, size int64
	lost, spared  bool
}

func (n *node) isNew() bool     { return n.origin.folder == nil }
func (n *node) isRemoved() bool { return n.now.folder == nil }

// isDisplaced reports whether a name was made, moved or removed.
func (n *node) isDisplaced() bool { return n.origin != n.now }

func (n *node) path() string {
	if n.now.folder == nil {
		return "/"
	}
	return n.now.path()
}

func (n *node) oldPath() string {
	if n.origin.folder == nil {
		return "/"
	}
	return filepath.Join(n.origin.folder.oldPath(), n.origin.name)
}

// moveTo puts a node in a place that is free. The zero place removes it.
func (n *node) moveTo(to place) {
	if from := n.now.folder; from != nil && from.holds[n.now.name] == n {
		delete(from.holds, n.now.name)
	}
	n.now = to
	if to.folder == nil {
		return
	}
	if to.folder.holds == nil {
		to.folder.holds = map[string]*node{}
	}
	to.folder.holds[to.name] = n
}

func (p place) path() string { return filepath.Join(p.folder.path(), p.name) }

func (p place) occupant() *node { return p.folder.holds[p.name] }

// liesIn reports whether a place is inside a folder, however deep.
func (p place) liesIn(folder *node) bool {
	return p.folder != nil && (p.folder == folder || p.folder.now.liesIn(folder))
}

// node returns what is at a place. What the log has not spoken of was there before the call, unless
// something else was: then another program has put it there.
func (p place) node() *node {
	if n := p.occupant(); n != nil {
		return n
	}
	n := &node{}
	n.moveTo(p)
	isRoot := p.folder.isNew() && p.folder.isRemoved()
	if p.folder.held[p.name] == nil && (isRoot || !p.folder.isNew()) {
		if p.folder.held == nil {
			p.folder.held = map[string]*node{}
		}
		n.origin = p
		p.folder.held[p.name] = n
	}
	n.foreign = n.isNew()
	return n
}

// survivor returns an old name of the file that is still there, or nil.
func (f *oldFile) survivor() *node {
	if i := slices.IndexFunc(f.names, func(n *node) bool { return !n.isRemoved() }); i >= 0 {
		return f.names[i]
	}
	return nil
}

// canBeRemade reports whether enough is known to give a file, which may be nil, a name again.
func (f *oldFile) canBeRemade() bool {
	return f != nil && (f.survivor() != nil || f.content != 0 || !f.lost && !f.before.Mode.IsRegular())
}

// isAltered reports whether undoing the call would touch a node that is there now.
func (n *node) isAltered() bool {
	switch {
	case n.isDisplaced():
		return true
	case n.file == nil || n.file.spared:
		return false
	}
	before := n.file.before
	return !before.Mode.IsDir() || n.left.Mode != before.Mode || n.left.UID != before.UID || n.left.GID != before.GID
}

// isAllNew reports whether the call made a node and all that it holds.
func (n *node) isAllNew() bool {
	for _, child := range n.holds {
		if !child.isAllNew() {
			return false
		}
	}
	return n.isNew()
}

func inOrder(nodes map[string]*node) (sorted []*node) {
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		sorted = append(sorted, nodes[name])
	}
	return sorted
}

// eachNow visits what is there now, each folder before its content.
func (n *node) eachNow(visit func(*node)) {
	for _, child := range inOrder(n.holds) {
		visit(child)
		child.eachNow(visit)
	}
}

// eachOld visits what was there before the call, each folder before its content.
func (n *node) eachOld(visit func(*node)) {
	for _, child := range inOrder(n.held) {
		visit(child)
		child.eachOld(visit)
	}
}
