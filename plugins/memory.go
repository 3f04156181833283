package plugins

import "github.com/tetratelabs/wazero/experimental"

// guestMemory is the memory of one instance after another. wazero's own is copied at each growth
// and dropped after each request, which costs more than parsing a page does.
type guestMemory struct {
	buffer []byte
}

// initialCapacity is enough for an ordinary page.
const initialCapacity = 10 << 20

// Allocate leaves nothing of one request for the next.
func (m *guestMemory) Allocate(_, _ uint64) experimental.LinearMemory {
	clear(m.buffer)
	m.buffer = m.buffer[:0]
	return m
}

func (m *guestMemory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.buffer)) {
		m.buffer = append(make([]byte, 0, min(max(2*size, initialCapacity), guestPages<<16)), m.buffer...)
	}
	m.buffer = m.buffer[:size]
	return m.buffer
}

// Free keeps the buffer as it is, so that no reply waits for it to be cleared.
func (m *guestMemory) Free() {}
