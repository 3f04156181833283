//go:build linux && (amd64 || arm64)

package broker

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

const (
	// maxHeld bounds the sockets that a call has made and not yet used.
	maxHeld = 1024
	// firstSweep is how many are remembered before the closed ones are looked for.
	firstSweep = 64
)

// heldSockets stands in for pidfd_getfd, which containers refuse: the broker makes each socket, and
// keeps a copy until it listens or is connected. Any longer, and the call's close would not close it.
// The zero value is ready.
type heldSockets struct {
	mutex   sync.Mutex
	copies  map[uint64]int // by inode
	settled map[uint64]settledError
	sweepAt int
}

// makeSocket serves socket, for the kinds that the filter lets through.
func (b *Broker) makeSocket(r *notify.Request) error {
	h := &b.held
	if h.isDueForSweep() {
		h.sweep(b.Supervisor)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.copies) >= maxHeld || b.ctx.Err() != nil {
		b.refuseConnection("here a call can have %d sockets that neither listen nor are connected", maxHeld)
		return unix.EMFILE
	}
	socket, err := unix.Socket(r.Int(0), r.Int(1)|unix.SOCK_CLOEXEC, r.Int(2))
	if err != nil {
		return err
	}
	theirs, err := duplicate(socket)
	if err != nil {
		_ = unix.Close(socket)
		return err
	}
	if h.copies == nil {
		h.copies = map[uint64]int{}
		h.settled = map[uint64]settledError{}
	}
	h.copies[inodeOf(socket)] = socket
	r.AnswerWithFile(theirs, r.Int(1)&unix.SOCK_CLOEXEC != 0, false)
	return notify.ErrAnswered
}

func duplicate(fd int) (int, error) { return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0) }

func (h *heldSockets) count() int {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return len(h.copies) + len(h.settled)
}

func (h *heldSockets) isDueForSweep() bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return len(h.copies)+len(h.settled) >= max(h.sweepAt, firstSweep)
}

// errNotHeld is for a socket that the call made itself or accepted.
var errNotHeld = fmt.Errorf("the broker does not hold it: %w", unix.EISCONN)

// settledError is for a socket that was released: it listens, or its connect to an address has ended.
type settledError struct {
	address string
	outcome error
}

func (settledError) Error() string { return "the socket is in use" }

// repeat answers a further connect, or with no address a further listen.
func (s settledError) repeat(address []byte) error {
	if s.address != string(address) {
		return unix.EISCONN
	}
	return s.outcome
}

// copyOf returns a descriptor, to be closed, for the socket in a request's first argument.
func (h *heldSockets) copyOf(r *notify.Request) (int, error) {
	var info unix.Stat_t
	if unix.Stat(procfs.File(r.Thread(), "fd/"+strconv.Itoa(r.Int(0))), &info) != nil {
		return -1, unix.EBADF
	} else if info.Mode&unix.S_IFMT != unix.S_IFSOCK {
		return -1, unix.ENOTSOCK
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if socket, held := h.copies[info.Ino]; held {
		return duplicate(socket)
	}
	if settled, ok := h.settled[info.Ino]; ok {
		return -1, settled
	}
	return -1, errNotHeld
}

// release lets go of a socket, if it is held.
func (h *heldSockets) release(socket int, address []byte, outcome error) {
	inode := inodeOf(socket)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if held, ok := h.copies[inode]; ok {
		_ = unix.Close(held)
		delete(h.copies, inode)
		h.settled[inode] = settledError{string(address), outcome}
	}
}

// releaseOnceConnected waits for a connect that was left in progress.
func (h *heldSockets) releaseOnceConnected(ctx context.Context, socket int, address []byte) {
	const checkEvery = 100 // milliseconds
	watched := []unix.PollFd{{Fd: int32(socket), Events: unix.POLLOUT}}
	for watched[0].Revents == 0 && ctx.Err() == nil {
		_, _ = unix.Poll(watched, checkEvery)
	}
	if _, err := unix.Getpeername(socket); err != nil {
		h.release(socket, address, unix.ECONNREFUSED)
		return
	}
	h.release(socket, address, nil)
}

// sweep lets go of what no process of the call has open any more.
func (h *heldSockets) sweep(supervisor int) {
	if h.count() == 0 {
		return
	}
	open := procfs.SocketsBelow(supervisor)
	h.keepOnly(open)
}

func (h *heldSockets) keepOnly(open map[uint64]bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for inode, socket := range h.copies {
		if !open[inode] {
			_ = unix.Close(socket)
			delete(h.copies, inode)
		}
	}
	maps.DeleteFunc(h.settled, func(inode uint64, _ settledError) bool { return !open[inode] })
	h.sweepAt = min(2*len(h.copies), maxHeld) + 2*len(h.settled)
}
