package undo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"
)

// Claim is the sole right to undo one call. It must be closed.
type Claim struct {
	Call
	store *Store
	log   *os.File
	tree  *tree
}

// Claim takes a call that has ended, and has not been undone. If owner is set, the call must be that entry's.
func (s *Store) Claim(id, owner string) (*Claim, error) {
	call, err := s.Find(id)
	if err != nil {
		return nil, err
	}
	if owner != "" && call.Owner != owner {
		return nil, unknown(id)
	}
	log, err := os.OpenFile(s.logPath(id), os.O_RDWR, 0)
	if err != nil {
		return nil, unknown(id)
	}
	claim := &Claim{Call: call, store: s, log: log}
	if err := claim.take(); err != nil {
		claim.Close()
		return nil, errors.New(explain(err, call.Dir))
	}
	return claim, nil
}

// Close gives up the claim.
func (c *Claim) Close() { release(c.log) }

func (c *Claim) take() (err error) {
	if !tryLock(c.log) {
		return errors.New("the call is still running, or is being undone")
	}
	c.Call, err = c.store.Find(c.ID) // it may have been undone before the lock was taken
	if err != nil {
		return err
	}
	if c.Undone {
		return errors.New("the call has already been undone")
	}
	var size int64
	var unmade bool
	c.tree, size, err = load(c.log, func(last *step) bool {
		unmade = !wasMade(last)
		return !unmade
	})
	if err != nil || c.tree.sealed {
		return err
	}
	return c.sealCutShort(size, unmade)
}

// sealCutShort does what a killed server left undone.
func (c *Claim) sealCutShort(size int64, unmade bool) error {
	info, err := c.log.Stat()
	if err != nil {
		return err
	}
	writer := &logWriter{file: c.log, size: size}
	err = c.log.Truncate(size)
	if err == nil && unmade {
		err = writer.append(&step{head: head{Action: cancelled}}, nil)
	}
	if err == nil {
		err = seal(c.tree, writer, info.ModTime().Add(2*heartbeat))
	}
	// The log's time must go on saying when the call ended.
	if err := cmp.Or(err, os.Chtimes(c.log.Name(), time.Time{}, info.ModTime())); err != nil {
		return err
	}
	c.Ended = info.ModTime()
	return c.store.describe(c.Call)
}

// checkOverlaps fails if a call that ran at the same time changed the same path: what each of them
// wrote there cannot be told apart. Only a person is told the id of another owner's call.
func (c *Claim) checkOverlaps(byPerson bool) error {
	touched := c.tree.touched()
	for _, log := range c.store.logs() {
		other, overlaps := c.overlapping(idOf(log), log.ModTime())
		if !overlaps {
			continue
		}
		shared := c.store.touchedBy(other.ID)
		maps.DeleteFunc(shared, func(path string, _ bool) bool { return !touched[path] })
		if len(shared) == 0 {
			continue
		}
		which := "another call"
		if byPerson || other.Owner == c.Owner {
			which = "the call " + other.ID
		}
		changed := names(slices.Sorted(maps.Keys(shared)), c.Dir)
		return fmt.Errorf("%s ran at the same time, and also changed %s", which, changed)
	}
	return nil
}

func (c *Claim) overlapping(id string, written time.Time) (other Call, overlaps bool) {
	if id == c.ID || written.Add(time.Second).Before(c.Started) {
		return other, false
	}
	other, err := c.store.Find(id)
	if other.Ended.IsZero() {
		other.Ended = written.Add(2 * heartbeat)
	}
	return other, err == nil && !other.Undone && other.Started.Before(c.Ended) && c.Started.Before(other.Ended)
}

func (s *Store) touchedBy(id string) map[string]bool {
	log, err := os.Open(s.logPath(id))
	if err != nil {
		return nil
	}
	defer log.Close()
	t, _, _ := load(log, always)
	return t.touched()
}

// Warning says what cannot be put back, or is empty.
func (c *Claim) Warning() string { return lostWarning(c.tree.lost(), c.Dir) }

// Restore undoes the call with this process's own rights, which is for a person to ask.
func (c *Claim) Restore() error {
	if err := c.checkOverlaps(true); err != nil {
		return err
	}
	if err := restore(c.log); err != nil {
		return errors.New(explain(err, c.Dir))
	}
	return c.markUndone()
}

func (c *Claim) markUndone() error {
	c.Undone = true
	if err := c.store.describe(c.Call); err != nil {
		return err
	}
	return c.log.Truncate(0)
}
