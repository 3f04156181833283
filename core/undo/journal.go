package undo

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/cli2mcp/cli2mcp/core/changes"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// heartbeat is how often a running call's log is touched, which says when a call that was cut short ended.
const heartbeat = 100 * time.Millisecond

// Journal is the sandbox.Witness that records one call. It writes nothing until the call does, and
// never makes a change fail.
type Journal struct {
	store  *Store
	call   Call
	grants []string

	tree   *tree
	log    logWriter
	system system
	steps  int
	// old holds the files that existed before the call and still have a name, and made those that it made.
	old  map[identity]*oldFile
	made map[identity]bool
	// failure is why the call cannot be undone.
	failure error
	ended   chan struct{}
}

func (s *Store) begin(call Call, policy sandbox.Policy) *Journal {
	call.Started = time.Now()
	call.Dir = policy.Dir
	return &Journal{store: s, call: call, grants: policy.Paths(sandbox.ReadWrite)}
}

func (j *Journal) open() {
	j.tree = newTree()
	j.old = map[identity]*oldFile{}
	j.made = map[identity]bool{}
	if j.call.AuditLog != "" {
		j.call.AuditLog = paths.Resolve(j.call.AuditLog)
	}
	j.log.file, j.failure = j.store.create(&j.call)
	if j.failure != nil {
		return
	}
	j.ended = make(chan struct{})
	go beat(j.log.file.Name(), j.ended)
	for _, grant := range j.grants {
		j.record(&step{head: head{Action: granted, File: version}, Path: grant})
	}
}

func beat(path string, ended <-chan struct{}) {
	for ticks := time.Tick(heartbeat); ; {
		select {
		case <-ended:
			return
		case now := <-ticks:
			_ = os.Chtimes(path, now, now)
		}
	}
}

// Observe implements sandbox.Witness.
func (j *Journal) Observe(change sandbox.Change, act func() error) error {
	if j.tree == nil {
		j.open()
	}
	if j.failure != nil {
		return act()
	}
	defer j.system.forget()
	switch change.Kind {
	case sandbox.Create:
		return j.create(change.Path, act)
	case sandbox.Modify:
		return j.modify(change.Path, act)
	case sandbox.Remove:
		return j.remove(change.Path, act)
	case sandbox.ChangeMode:
		j.keep(change.Path, j.look(change.Path))
		return act()
	}
	return j.move(change, act)
}

func (j *Journal) create(path string, act func() error) error {
	j.keepFolderOf(path)
	err := j.attempt(&step{head: head{Action: created}, Path: path}, act)
	if err == nil {
		j.noteMade(j.look(path))
	}
	return err
}

// noteMade takes what is under a new name for a new file, unless it has other names.
func (j *Journal) noteMade(now status) {
	if now.Links == 1 || now.Mode.IsDir() {
		j.made[now.identity] = true
		delete(j.old, now.identity)
	}
}

func (j *Journal) modify(path string, act func() error) error {
	before := j.look(path)
	j.keepFolderOf(path)
	j.save(path, j.keep(path, before))
	if err := act(); err != nil {
		return err
	}
	if after := j.look(path); after.identity != before.identity {
		j.noteRemoved(before)
		j.record(&step{head: head{Action: created}, Path: path})
		j.noteMade(after)
	}
	return nil
}

func (j *Journal) remove(path string, act func() error) error {
	before := j.look(path)
	j.prepareToRemove(path, before)
	err := j.attempt(&step{head: head{Action: removed}, Path: path}, act)
	if err == nil {
		j.noteRemoved(before)
	}
	return err
}

func (j *Journal) prepareToRemove(path string, before status) {
	j.keepFolderOf(path)
	if !j.tree.at(path).isNew() {
		j.save(path, j.keep(path, before))
	}
}

// noteRemoved forgets a file that has lost its last name, since another may get its identity.
func (j *Journal) noteRemoved(before status) {
	if before.Links == 1 || before.Mode.IsDir() {
		delete(j.old, before.identity)
		delete(j.made, before.identity)
	}
}

func (j *Journal) move(change sandbox.Change, act func() error) error {
	from := j.look(change.Path)
	to := j.look(change.To)
	if from.identity == to.identity {
		return act() // it does nothing
	}
	j.keepFolderOf(change.Path)
	j.keepFolderOf(change.To)
	j.keep(change.Path, from)
	s := &step{head: head{Action: moved, Status: from}, Path: change.Path, To: change.To}
	if change.Kind == sandbox.Exchange {
		s.Action = exchanged
		j.keep(change.To, to)
		return j.attempt(s, act)
	}
	if to.Exists {
		j.prepareToRemove(change.To, to)
	}
	err := j.attempt(s, act)
	if err == nil {
		j.noteRemoved(to)
	}
	return err
}

// attempt writes a change down before it is made, so that a killed server leaves none unrecorded.
func (j *Journal) attempt(s *step, act func() error) error {
	j.write(s)
	if err := act(); err != nil {
		j.write(&step{head: head{Action: cancelled}})
		return err
	}
	j.tree.apply(s)
	j.system.forget()
	return nil
}

func (j *Journal) write(s *step) {
	j.steps++
	if j.steps > j.store.limits.steps {
		j.fail(fmt.Errorf("it made too many changes to keep (the limit is %d steps)", j.store.limits.steps))
	}
	if j.failure == nil {
		j.fail(j.log.append(s, nil))
	}
}

func (j *Journal) record(s *step) {
	j.write(s)
	j.tree.apply(s)
}

func (j *Journal) fail(err error) { j.failure = cmp.Or(j.failure, err) }

func (j *Journal) look(path string) status {
	now, err := j.system.look(path)
	j.fail(err)
	return now
}

// Kept is what a result says about undoing its call.
type Kept struct {
	// ID is empty if there is nothing to undo, or if it cannot be undone.
	ID string
	// Warning says what cannot be put back.
	Warning string
}

// End closes the journal once the call's processes are gone.
func (j *Journal) End(changed changes.List) Kept {
	defer j.close()
	if j.tree == nil {
		return Kept{}
	}
	if j.failure == nil {
		j.failure = seal(j.tree, &j.log, time.Time{})
	}
	if j.failure == nil && len(j.tree.touched()) == 0 {
		j.store.delete(j.call.ID)
		return Kept{}
	}
	j.call.Ended = time.Now()
	j.call.Changed = changed
	if j.failure == nil {
		j.failure = j.store.describe(j.call)
	}
	if j.failure != nil {
		j.store.delete(j.call.ID)
		return Kept{Warning: fmt.Sprintf("This call cannot be undone: %s.", explain(j.failure, j.call.Dir))}
	}
	j.store.noteAdded(j.log.size)
	return Kept{ID: j.call.ID, Warning: lostWarning(j.tree.lost(), j.call.Dir)}
}

func (j *Journal) discard() {
	if j.tree != nil {
		j.store.delete(j.call.ID)
	}
	j.close()
}

func (j *Journal) close() {
	if j.log.file != nil {
		close(j.ended)
		release(j.log.file)
	}
}
