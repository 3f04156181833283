//go:build linux && (amd64 || arm64)

// Package keeper enforces the write gate: it serves the system calls that name a file, for one call.
//
// Landlock lets a call write nothing in a gated grant, so whatever the keeper does not do itself
// fails. For that reason it may hand any other write back to the kernel, even though the caller can
// change the path meanwhile. It never hands back what Landlock would not stop: a change of metadata, a
// truncation, or a read while some file inside a readable folder is denied.
package keeper

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/gate"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// Config says how one call is confined.
type Config struct {
	advice.Advisor
	locate.Call
	Facts  gate.Facts
	Filter seccomp.Filter
	// Private holds the call's TMPDIR.
	Private string
	// MaxFileSize is the call's limit, which the kernel does not apply to what the server does for it.
	MaxFileSize uint64
	// Witness may be nil.
	Witness sandbox.Witness
	// Deny is told of each refusal. It must be safe for concurrent use.
	Deny func(sandbox.Denial)
	// CopySocket returns the server's own descriptor for the socket in a request's first argument.
	CopySocket func(*notify.Request) (int, error)
}

// Keeper serves one call. Serve must be called from one goroutine, inside WithoutCapabilities.
type Keeper struct {
	Config

	// mutex is held while a request is served, so that Close waits for it.
	mutex  sync.Mutex
	closed bool
	judge  *gate.Judge
	view   *view
	umasks procfs.UmaskReader
	staged []stagedFile
	// terminals holds an O_PATH descriptor for each of the call's ptys, by its path.
	terminals map[string]int
	// generation and lookedAt say how fresh the judge's memory is.
	generation uint64
	lookedAt   time.Time

	// waiting holds a token for each open of a FIFO that has not returned.
	waiting chan struct{}
	bound   sync.Map // of the fileID of each socket that the call has made
}

// grants makes judging and acting one step, across all the calls of this server.
var grants struct {
	sync.Mutex
	// generation counts the changes that may have altered what is protected.
	generation uint64
}

// staleAfter is how soon a long call notices what the user has changed meanwhile.
const staleAfter = 500 * time.Millisecond

// New returns a keeper, which must be closed.
func New(config Config) *Keeper {
	k := &Keeper{Config: config, view: &view{}, waiting: make(chan struct{}, maxWaiting)}
	k.judge = gate.New(config.Policy, config.Facts, k.view)
	return k
}

// Close finishes the call's last writes. Nothing is changed for the call after it returns.
func (k *Keeper) Close() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.closed = true
	k.umasks.Close()
	k.forgetTerminals(func(int) bool { return true })
	if len(k.staged) > 0 {
		_ = WithoutCapabilities(func() error {
			k.settle(true)
			return nil
		})
	}
}

// request is a system call whose arguments have been read.
type request struct {
	*notify.Request
	call     seccomp.FileCall
	file, to locate.Name
}

// flags returns the call's AT_ or RENAME_ flags.
func (r *request) flags() int {
	if r.call.Flags == 0 {
		return 0
	}
	return r.Int(r.call.Flags)
}

// rest returns one of the operation's own arguments.
func (r *request) rest(index int) uint64 { return r.Args[r.call.Rest+index] }

// Serve answers a request for one of seccomp.FileCalls.
func (k *Keeper) Serve(raw *notify.Request) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	raw.Answer(k.serve(raw))
}

func (k *Keeper) serve(raw *notify.Request) error {
	if k.closed {
		return unix.EACCES
	}
	k.settle(false)
	r := &request{Request: raw, call: seccomp.FileCalls[raw.Call]}
	if raw.Call == unix.SYS_FCHMODAT2 && !hasFchmodat2() {
		return unix.ENOSYS
	}
	if r.call.Operation == seccomp.Bind {
		return k.bind(r)
	}
	if r.call.Operation == seccomp.Open && newOpening(r).hasBadFlags() {
		return unix.EINVAL
	}
	err := r.readNames()
	if err != nil && nameChanges[r.call.Operation] != nil && r.call.Operation != seccomp.Truncate {
		return notify.ErrProceed // the kernel knows best what is wrong
	} else if err != nil {
		return err
	}
	if err := k.serveOwn(r); !errors.Is(err, errNotOwn) {
		return err
	}
	switch operation := r.call.Operation; {
	case operation.ChangesMetadata() && (k.Filter.Metadata == seccomp.Brokered || asksForSetID(r)):
		return k.locked(k.changeMetadata, r)
	case operation == seccomp.Execute && k.Filter.Reads:
		return k.execute(r)
	case (operation == seccomp.Open || operation == seccomp.Creat) && (k.Filter.Gate || k.Filter.Reads):
		return k.open(r)
	case k.Filter.Gate && nameChanges[operation] != nil:
		return k.locked(func(r *request) error { return nameChanges[operation](k, r) }, r)
	}
	k.trace(r)
	return notify.ErrProceed
}

func (r *request) readNames() (err error) {
	r.file, err = r.readName(r.call.File, true)
	if err == nil && (r.call.Operation == seccomp.Link || r.call.Operation == seccomp.Rename) {
		r.to, err = r.readName(r.call.To, false)
	}
	return err
}

func (r *request) readName(at seccomp.Location, mayBeEmpty bool) (locate.Name, error) {
	name := locate.Name{Thread: r.Thread(), Dir: unix.AT_FDCWD}
	if at.Dir != seccomp.None {
		name.Dir = r.Int(at.Dir)
	}
	isFutimens := r.call.Operation == seccomp.SetTimes && r.Args[at.Path] == 0 && name.Dir != unix.AT_FDCWD
	if at.Path == seccomp.None || isFutimens {
		if name.Dir == unix.AT_FDCWD {
			return name, unix.EBADF
		}
		if r.flags() != 0 {
			return name, unix.EINVAL
		}
		return name, nil
	}
	var err error
	name.Path, err = r.Text(at.Path)
	takesEmpty := mayBeEmpty && r.call.Operation != seccomp.Rename && r.call.Operation != seccomp.Unlink &&
		r.flags()&unix.AT_EMPTY_PATH != 0
	if err == nil && name.Path == "" && !takesEmpty {
		err = unix.ENOENT
	}
	return name, err
}

// locked runs an action that judges and changes the grants.
func (k *Keeper) locked(action func(*request) error, r *request) error {
	k.lock()
	defer grants.Unlock()
	return action(r)
}

func (k *Keeper) lock() {
	grants.Lock()
	if now := time.Now(); k.generation != grants.generation || now.Sub(k.lookedAt) > staleAfter {
		k.judge.Forget()
		k.generation = grants.generation
		k.lookedAt = now
	}
}

// reshaped has every judge look afresh. The caller holds the lock.
func reshaped() { grants.generation++ }

// find locates a name, and proves that it came from the caller.
func (k *Keeper) find(r *request, name locate.Name, follow bool) (*locate.Place, error) {
	place, err := k.Find(name, follow)
	if err != nil {
		return nil, err
	}
	if err := r.StillWaiting(); err != nil {
		place.Close()
		return nil, err
	}
	return place, nil
}

// unfound answers a write whose name could not be located. The kernel knows best what is wrong, but for
// a missing folder: another thread may make that before the kernel looks, and Landlock would then refuse.
func unfound(err error) error {
	if errors.Is(err, unix.ENOENT) && !errors.Is(err, locate.ErrDeleted) {
		return err
	}
	return notify.ErrProceed
}

// zone is who decides about writing somewhere.
type zone int

const (
	// outside cannot be written.
	outside zone = iota
	// gated is written by the keeper, if the judge agrees.
	gated
	// ungated is the call's to write as it likes.
	ungated
)

func (k *Keeper) zoneOf(path string) zone {
	switch {
	case !filepath.IsAbs(path) || k.IsPrivate(path) || paths.WithinAny(path, k.Policy.Ungated()):
		return ungated
	// The server's rights in /proc are not the call's, and other calls' private folders are theirs.
	case paths.Within(path, "/proc") || k.isOtherCalls(path) || slices.Contains(installed.WritableDevices, path):
		return outside
	case k.Policy.Gates(path):
		return gated
	}
	return outside
}

// IsPrivate reports whether a resolved path is in one of the call's own temporary folders.
func (k *Keeper) IsPrivate(path string) bool {
	return paths.Within(path, k.Private) || k.PrivateShm && paths.Within(path, "/dev/shm")
}

func (k *Keeper) isOtherCalls(path string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(path, prefix) }
	return slices.ContainsFunc(k.Traits.PrivatePrefixes, starts)
}

// refuse reports a denial, and returns the caller's error. With no denial it returns nil.
func (k *Keeper) refuse(denial *sandbox.Denial) error {
	if denial == nil {
		return nil
	}
	k.Deny(*denial)
	return unix.EACCES
}

// lacks reports the rule that a use of a path needs, if it needs one.
func (k *Keeper) lacks(path string, use advice.Use) {
	if denial, ok := k.DenialOf(path, use); ok && !k.IsPrivate(path) {
		k.Deny(denial)
	}
}

// observe makes a change in a gated grant.
func (k *Keeper) observe(kind sandbox.ChangeKind, path, to string, act func() error) error {
	if k.Witness == nil {
		return act()
	}
	return k.Witness.Observe(sandbox.Change{Kind: kind, Path: path, To: to}, act)
}

func kindOf(place *locate.Place) gate.Kind {
	if !place.Exists {
		return gate.Absent
	}
	return cmp.Or(kinds[place.Type()], gate.File)
}

var kinds = map[uint32]gate.Kind{unix.S_IFDIR: gate.Folder, unix.S_IFLNK: gate.Link}
