package undo

import (
	"errors"
	"io/fs"
	"os"
	"strings"
)

var errDamaged = errors.New("its journal is damaged, or was written by another version of cli2mcp")

// tree is the net effect of a log: the names that a call touched, where they were and where they are.
type tree struct {
	root   *node
	grants []string
	files  map[uint32]*oldFile
	// version is that of the log.
	version uint32
	sealed  bool
}

func newTree() *tree { return &tree{root: &node{}, files: map[uint32]*oldFile{}} }

func (t *tree) placeOf(path string) place {
	folder := t.root
	names := strings.Split(strings.TrimPrefix(path, "/"), "/")
	for _, name := range names[:len(names)-1] {
		folder = place{folder, name}.node()
	}
	return place{folder, names[len(names)-1]}
}

func (t *tree) at(path string) *node { return t.placeOf(path).node() }

func (t *tree) apply(s *step) {
	file := t.files[s.File]
	switch s.Action {
	case granted:
		t.version = s.File
		t.grants = append(t.grants, s.Path)
	case kept:
		t.keep(s)
	case saved:
		file.content = s.offset
		file.size = s.Status.Size
	case lost:
		file.lost = true
	case spared:
		file.spared = true
	case left:
		t.at(s.Path).left = s.Status.state
	case sealed:
		t.sealed = true
	case created:
		t.put(&node{}, s.Path)
	case removed:
		t.at(s.Path).moveTo(place{})
	case moved:
		t.put(t.at(s.Path), s.To)
	case exchanged:
		first := t.at(s.Path)
		second := t.at(s.To)
		firstPlace := first.now
		first.moveTo(second.now)
		second.moveTo(firstPlace)
	}
}

func (t *tree) put(n *node, path string) {
	to := t.placeOf(path)
	if replaced := to.occupant(); replaced != nil {
		replaced.moveTo(place{})
	}
	n.moveTo(to)
}

func (t *tree) keep(s *step) {
	file := t.files[s.File]
	if file == nil {
		file = &oldFile{number: s.File, before: s.Status}
		if s.Status.Mode.Type() == fs.ModeSymlink {
			file.target = s.To
		} else {
			file.attributes = s.To
		}
		t.files[s.File] = file
	}
	if n := t.at(s.Path); !n.isNew() && n.file == nil {
		n.file = file
		file.names = append(file.names, n)
	}
}

// touched returns the paths that undoing the call would change.
func (t *tree) touched() map[string]bool {
	all := map[string]bool{}
	t.root.eachNow(func(n *node) {
		// Until a call has ended, a folder's mode is not known.
		onlyHolds := !t.sealed && !n.isDisplaced() && n.file != nil && n.file.before.Mode.IsDir()
		if n.isAltered() && !onlyHolds {
			all[n.path()] = true
		}
	})
	t.root.eachOld(func(n *node) {
		if n.isDisplaced() {
			all[n.oldPath()] = true
		}
	})
	return all
}

// lost returns the old paths of the files whose content cannot be put back.
func (t *tree) lost() (all []string) {
	t.root.eachOld(func(n *node) {
		if n.file != nil && n.file.lost && !n.file.spared {
			all = append(all, n.oldPath())
		}
	})
	return all
}

// load reads a log, and returns its size. If the log ends with a change, happened says whether it was made.
func load(log *os.File, happened func(*step) bool) (*tree, int64, error) {
	t := newTree()
	var pending *step
	size, err := readLog(log, func(s *step) (err error) {
		if pending != nil && s.Action != cancelled {
			err = t.applyStored(pending)
		}
		pending = s
		return err
	})
	if err == nil && pending != nil && happened(pending) {
		err = t.applyStored(pending)
	}
	return t, size, err
}

// applyStored refuses a step that no call can have made.
func (t *tree) applyStored(s *step) error {
	switch s.Action {
	case saved, lost, spared:
		if t.files[s.File] == nil {
			return errDamaged
		}
	case moved, exchanged:
		from := t.at(s.Path)
		to := t.placeOf(s.To)
		if to.liesIn(from) || s.Action == exchanged && from.now.liesIn(to.node()) {
			return errDamaged
		}
	}
	t.apply(s)
	return nil
}

func always(*step) bool { return true }
