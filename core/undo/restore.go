package undo

import (
	"cmp"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
)

// restore undoes the call whose sealed log this is. If anything has changed since, it changes nothing.
func restore(log *os.File) error {
	t, _, err := load(log, always)
	if err != nil {
		return err
	}
	if !t.sealed || t.version != version {
		return errDamaged
	}
	r := &restorer{disk: newDisk(t), log: log, found: map[*node]state{}, remade: map[*oldFile]bool{}}
	r.leaveWhatIsLost()
	for _, stage := range []func(){r.check, r.unlock, r.putBack, r.removeNew, r.resetAll} {
		if r.failure == nil {
			stage()
		}
	}
	return cmp.Or(r.failure, r.close())
}

type restorer struct {
	*disk
	log *os.File
	// found is what the check saw.
	found map[*node]state
	// remade holds the files that were made again, and still lack their attributes.
	remade  map[*oldFile]bool
	failure error
}

// each makes a visitor that does nothing after the first error.
func (r *restorer) each(act func(*node) error) func(*node) {
	return func(n *node) {
		if r.failure == nil {
			r.failure = act(n)
		}
	}
}

// leaveWhatIsLost keeps a new file that took the place of one which cannot be put back.
func (r *restorer) leaveWhatIsLost() {
	r.root.eachOld(func(n *node) {
		if !n.isRemoved() || n.file.canBeRemade() {
			return
		}
		delete(n.origin.folder.held, n.origin.name)
		if other := n.origin.occupant(); other != nil && other.isNew() && other.left.Mode.IsRegular() {
			other.origin = other.now
		}
	})
}

// unlock makes the folders writable that will change or move.
func (r *restorer) unlock() {
	r.root.eachNow(r.each(func(n *node) (err error) {
		switch {
		case !r.found[n].Exists && n.isNew():
			n.moveTo(place{}) // another program removed it while the call ran
		case r.found[n].Mode.IsDir() && (n.isNew() || n.file != nil):
			_, err = r.visit(n, toChange)
		}
		return err
	}))
}

// putBack works from the top down, so each name goes into a folder that is already where it was.
func (r *restorer) putBack() {
	r.root.eachOld(r.each(func(n *node) error {
		if n.isDisplaced() {
			return r.putBackName(n)
		}
		return nil
	}))
	r.root.eachOld(r.each(r.rewrite))
}

func (r *restorer) putBackName(n *node) error {
	other := n.origin.occupant()
	// One file replaces another in a single step, which is also the only way to change a repository's config.
	replaces := other != nil && other.isNew() && other.left.Mode.IsRegular() && n.file.before.Mode.IsRegular()
	if other != nil && !replaces {
		if err := r.clear(other); err != nil {
			return err
		}
	}
	if !n.isRemoved() {
		return r.move(n, n.origin)
	}
	if !replaces {
		return r.recreate(n, n.origin)
	}
	if err := r.recreate(n, aside(n.origin)); err != nil {
		return err
	}
	return r.move(n, n.origin)
}

// clear frees a name.
func (r *restorer) clear(n *node) error {
	if !n.isAllNew() {
		return r.move(n, aside(n.now))
	}
	r.removeNewFrom(n)
	return r.failure
}

func aside(from place) place { return place{from.folder, ".cli2mcp-" + rand.Text()} }

func (r *restorer) move(n *node, to place) error {
	from := n.path()
	before, _ := r.look(from)
	replaced, _ := r.look(to.path())
	var err error
	if replaced.Exists && replaced.identity == before.identity {
		err = r.remove(from, false) // a rename would leave both names
	} else {
		err = r.rename(from, to.path())
	}
	if err == nil {
		n.moveTo(to)
	}
	return err
}

func (r *restorer) recreate(n *node, at place) (err error) {
	file := n.file
	switch survivor := file.survivor(); {
	case survivor != nil:
		err = r.link(survivor.path(), at.path())
	case file.before.Mode.IsRegular():
		r.remade[file] = true
		err = r.write(at.path(), os.O_CREATE|os.O_EXCL, file)
	default:
		r.remade[file] = true
		err = r.create(at.path(), file.before.Mode.Type(), file.target)
	}
	if err == nil {
		n.moveTo(at)
	}
	return err
}

// rewrite puts old content into a file that is still there, so that its other names get it too.
func (r *restorer) rewrite(n *node) error {
	file := n.file
	if file == nil || file.content == 0 || file.spared || !n.left.Exists {
		return nil
	}
	return r.write(n.path(), os.O_TRUNC, file)
}

func (r *restorer) write(path string, flags int, file *oldFile) error {
	if _, err := r.log.Seek(file.content, io.SeekStart); err != nil {
		return err
	}
	now, _ := r.look(path)
	to, err := r.openAnyway(path, flags|os.O_WRONLY, now.Mode)
	if err != nil {
		return err
	}
	_, err = io.CopyN(to, r.log, file.size)
	return cmp.Or(err, to.Close())
}

func (r *restorer) removeNew() { r.removeNewFrom(r.root) }

func (r *restorer) removeNewFrom(n *node) {
	for _, child := range inOrder(n.holds) {
		r.removeNewFrom(child)
	}
	if n == r.root || !n.isNew() || r.failure != nil {
		return
	}
	r.failure = r.remove(n.path(), n.left.Mode.IsDir())
	if r.failure == nil {
		n.moveTo(place{})
	}
}

func (r *restorer) resetAll() { r.resetIn(r.root) }

// resetIn puts back owners, modes and times, a folder's after those of its content.
func (r *restorer) resetIn(folder *node) {
	for _, n := range inOrder(folder.held) {
		r.resetIn(n)
		if r.failure == nil && n.file != nil && !n.file.spared {
			r.failure = r.reset(n)
		}
		if r.failure == nil {
			r.failure = r.relockOne(n)
		}
	}
}

func (r *restorer) reset(n *node) error {
	path := n.path()
	want := n.file.before.state
	now, err := r.look(path)
	if err != nil || !now.Exists {
		return err
	}
	if found := r.found[n]; found.Mode.IsDir() {
		// A folder keeps the mode and the time that someone has given it since.
		if found.Mode != n.left.Mode {
			want.Mode = found.Mode
		}
		if found.ModTime != n.left.ModTime {
			want.ModTime = now.ModTime
		}
	}
	// Only root can give a file away, and only its owner can set its time.
	if now.UID != want.UID || now.GID != want.GID {
		_ = r.chown(path, want)
	}
	if now.ModTime != want.ModTime && !n.file.lost {
		_ = r.setModTime(path, want.ModTime)
	}
	if r.remade[n.file] && want.Mode.Type() != fs.ModeSymlink {
		delete(r.remade, n.file)
		// Without its ACL, a file's group would get all that the ACL gave to others.
		if err := r.setAttributes(path, n.file.attributes); err != nil {
			return err
		}
	}
	delete(r.unlocked, n)
	if now.Mode == want.Mode || now.Mode.Type() != want.Mode.Type() || want.Mode.Type() == fs.ModeSymlink {
		return nil
	}
	return r.chmod(path, want.Mode)
}
