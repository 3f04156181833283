package proxy

import (
	"bufio"
	"net"
	"sync"
	"time"
)

// TLS makes a system call for each record of 16 KiB, which is most of what a download costs. The
// connections here make one for many records.

// readingAhead returns a connection that takes all that has arrived at each read.
func readingAhead(conn net.Conn) net.Conn {
	return rerouted{conn, bufio.NewReaderSize(conn, bufferSize), conn}
}

// batching is a connection that gathers what is written while an earlier write is under way.
type batching struct {
	net.Conn
	mutex   sync.Mutex
	changed *sync.Cond
	// waiting is yet to be sent, and spare is the other buffer.
	waiting, spare []byte
	sending        bool
	err            error
}

func newBatching(conn net.Conn) *batching {
	b := &batching{Conn: conn}
	b.changed = sync.NewCond(&b.mutex)
	return b
}

func (b *batching) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for len(b.waiting) >= bufferSize && b.err == nil {
		b.changed.Wait()
	}
	if b.err != nil {
		return 0, b.err
	}
	b.waiting = append(b.waiting, data...)
	if !b.sending {
		b.sending = true
		go b.send()
	}
	return len(data), nil
}

func (b *batching) send() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for len(b.waiting) > 0 && b.err == nil {
		batch := b.waiting
		b.waiting = b.spare[:0]
		b.changed.Broadcast()
		b.mutex.Unlock()
		_, err := b.Conn.Write(batch)
		b.mutex.Lock()
		b.spare = batch
		b.err = err
	}
	b.sending = false
	b.changed.Broadcast()
}

// Close waits until all is sent, or the connection under it is closed.
func (b *batching) Close() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for b.sending {
		b.changed.Wait()
	}
	return b.Conn.Close()
}

// SetWriteDeadline does nothing, since TLS sets one on closing that would cut off what waits.
func (b *batching) SetWriteDeadline(time.Time) error { return nil }
