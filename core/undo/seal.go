package undo

import (
	"cmp"
	"slices"
	"time"
)

const (
	// maxSummed bounds the bytes that are read for checksums. Further files are known by size and time.
	maxSummed = 1 << 30
	// maxSearched bounds the names that are looked at to find a file's other hard links.
	maxSearched = 100_000
)

// seal ends a log with what the call left behind. For a call that was cut short, that is taken to be
// what is there now, unless it is newer than cutShort.
func seal(t *tree, log *logWriter, cutShort time.Time) error {
	s := sealer{disk: newDisk(t), cutShort: cutShort}
	t.root.eachNow(func(n *node) { s.fail(s.unlock(n)) })
	s.findOtherNames()
	t.root.eachNow(func(n *node) { s.fail(s.fingerprint(n)) })
	s.fail(s.close())
	if len(s.later) > 0 {
		s.fail(&changedSince{s.later})
	}
	if s.failure != nil {
		return s.failure
	}
	s.add(&step{head: head{Action: sealed}})
	for _, next := range s.steps {
		if err := log.append(next, nil); err != nil {
			return err
		}
	}
	return nil
}

type sealer struct {
	*disk
	cutShort time.Time
	steps    []*step
	summed   int64
	later    []string
	failure  error
}

func (s *sealer) fail(err error) { s.failure = cmp.Or(s.failure, err) }

func (s *sealer) add(next *step) {
	s.steps = append(s.steps, next)
	s.apply(next)
}

func (s *sealer) unlock(n *node) (err error) {
	if len(n.holds) > 0 {
		_, err = s.visit(n, toLook)
	}
	return err
}

func (s *sealer) fingerprint(n *node) error {
	if !n.isNew() && n.file == nil {
		return nil
	}
	now, err := s.visit(n, 0)
	if err != nil {
		return err
	}
	if n.file != nil && !now.Mode.IsDir() && n.file.isAsBefore(now) {
		s.add(&step{head: head{Action: spared, File: n.file.number}})
		return nil
	}
	isNewer := min(now.ModTime, now.ChangeTime) > s.cutShort.UnixNano()
	if !s.cutShort.IsZero() && isNewer && !now.Mode.IsDir() {
		s.later = append(s.later, n.path())
	}
	if now.Exists && s.summed+now.Size <= maxSummed {
		s.summed += now.Size
		s.addSum(n.path(), &now.state)
	}
	s.add(&step{head: head{Action: left, Status: status{state: now.state}}, Path: n.path()})
	return nil
}

func (f *oldFile) isAsBefore(now status) bool {
	return now == f.before && !slices.ContainsFunc(f.names, (*node).isDisplaced)
}

// findOtherNames looks for a hard link to each file that has lost all its known names, but had more.
// The file can be put right, and linked again, only through one.
func (s *sealer) findOtherNames() {
	wanted := map[identity]*oldFile{}
	for _, file := range s.files {
		if !file.before.Mode.IsDir() && file.before.Links > uint64(len(file.names)) && file.survivor() == nil {
			wanted[file.before.identity] = file
		}
	}
	budget := maxSearched
	for queue := slices.Clone(s.grants); len(queue) > 0 && len(wanted) > 0 && budget > 0; queue = queue[1:] {
		path := queue[0]
		budget--
		now, _ := s.look(path)
		if now.Mode.IsDir() && now.Mode&toLook != toLook {
			_, _ = s.visit(s.at(path), toLook) // one that stays shut is not searched
		}
		if now.Mode.IsDir() && len(queue) < budget {
			inner, _ := s.list(path)
			queue = append(queue, inner...)
		}
		if file := wanted[now.identity]; file != nil && s.isUnknown(path) {
			s.add(&step{head: head{Action: kept, File: file.number}, Path: path})
			delete(wanted, now.identity)
		}
	}
}

// isUnknown reports whether path is an old name that the call has not touched.
func (s *sealer) isUnknown(path string) bool {
	at := s.placeOf(path)
	return at.occupant() == nil && !at.folder.isNew() && at.folder.held[at.name] == nil
}

// wasMade reports whether the change with which a log was cut short came about.
func wasMade(last *step) bool {
	var files system
	defer files.forget()
	now, err := files.look(last.Path)
	switch {
	case err != nil:
		return true
	case last.Action == created:
		return now.Exists
	case last.Action == removed:
		return !now.Exists
	case last.Action == moved || last.Action == exchanged:
		return now.identity != last.Status.identity
	}
	return true
}
