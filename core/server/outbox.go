package server

import (
	"io"
	"sync"
)

const (
	// maxUnsentOnStdio is small, since a pipe takes one reply at a time. Past it, only small replies are made.
	maxUnsentOnStdio = 1 << 20
	// maxOutbox is where those too stop, because no more is read.
	maxOutbox = 16 << 20
)

// outbox writes lines in order, so that nothing else ever waits for the client to read.
type outbox struct {
	unsent *unsent

	mutex   sync.Mutex
	changed sync.Cond
	lines   [][]byte
	closed  bool
}

func newOutbox() *outbox {
	o := &outbox{unsent: newUnsent(maxUnsentOnStdio)}
	o.changed.L = &o.mutex
	return o
}

// put takes over a message. After close it drops it.
func (o *outbox) put(message []byte) {
	message = append(message, '\n')
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if !o.closed {
		o.unsent.add(message)
		o.lines = append(o.lines, message)
		o.changed.Broadcast()
	}
}

// awaitRoom returns once the outbox is within its limit, or closed.
func (o *outbox) awaitRoom() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for o.unsent.bytes.Load() > maxOutbox && !o.closed {
		o.changed.Wait()
	}
}

func (o *outbox) close() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.closed = true
	o.changed.Broadcast()
}

// writeTo returns when the outbox is closed and empty, or a write fails.
func (o *outbox) writeTo(out io.Writer) error {
	for line := o.next(); line != nil; line = o.next() {
		if _, err := out.Write(line); err != nil {
			return err
		}
		o.unsent.remove(line)
	}
	return nil
}

// next waits for a line. It returns nil at the end.
func (o *outbox) next() []byte {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.changed.Broadcast() // the last line has made room
	for len(o.lines) == 0 && !o.closed {
		o.changed.Wait()
	}
	if len(o.lines) == 0 {
		return nil
	}
	line := o.lines[0]
	o.lines[0] = nil
	o.lines = o.lines[1:]
	return line
}
