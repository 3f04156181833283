package undo

import (
	"path/filepath"
	"slices"
)

// check fails if anything that would be put back is no longer as the call left it.
func (r *restorer) check() {
	var later []string
	r.root.eachNow(r.each(func(n *node) error {
		now, err := r.visit(n, toLook)
		if err != nil {
			return err
		}
		r.found[n] = now.state
		if !r.isAsLeft(n, now.state) {
			later = append(later, n.path())
			return nil
		}
		added, err := r.addedTo(n)
		later = append(later, added...)
		return err
	}))
	if r.failure == nil && len(later) > 0 {
		r.failure = &changedSince{later}
	}
}

func (r *restorer) isAsLeft(n *node, now state) bool {
	left := n.left
	switch {
	case n.foreign && now.Exists:
		return false
	case !n.isAltered():
		return now.Mode.IsDir() || !n.leadsToChange()
	case !now.Exists || !left.Exists:
		return now.Exists == left.Exists && n.isNew()
	case now.Mode != left.Mode:
		return false
	case left.HasSum:
		r.addSum(n.path(), &now)
		return now.HasSum && now.Sum == left.Sum && now.Size == left.Size
	}
	return !now.Mode.IsRegular() || now.Size == left.Size && now.ModTime == left.ModTime
}

// leadsToChange reports whether anything is to be undone inside a folder.
func (n *node) leadsToChange() bool {
	for _, content := range []map[string]*node{n.holds, n.held} {
		for _, child := range content {
			if child.isAltered() || child.leadsToChange() {
				return true
			}
		}
	}
	return false
}

// addedTo returns what others have put in a folder of the call's, or where an old name must go.
func (r *restorer) addedTo(n *node) (added []string, err error) {
	if n.isNew() && r.found[n].Mode.IsDir() {
		added, err = r.list(n.path())
		return slices.DeleteFunc(added, func(path string) bool { return n.holds[filepath.Base(path)] != nil }), err
	}
	for _, old := range inOrder(n.held) {
		if old.origin.occupant() != nil {
			continue
		}
		path := filepath.Join(n.path(), old.origin.name)
		now, err := r.look(path)
		if err != nil {
			return nil, err
		}
		if now.Exists {
			added = append(added, path)
		}
	}
	return added, nil
}
