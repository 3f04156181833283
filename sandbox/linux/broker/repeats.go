//go:build linux && (amd64 || arm64)

package broker

import (
	"errors"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
)

// maxRemembered is how many connects of a call are kept to tell a repeat by.
const maxRemembered = 2 * maxConnecting

// connection is one socket's connect to one address.
type connection struct {
	cookie  uint64
	address string
	turn    sync.Mutex
	// begun is set once the socket is on its way to this address.
	begun bool
}

// repeatable runs a connect so that a repeat of it reads like the first. On older kernels a signal
// can make the caller miss the broker's answer, and the kernel then asks again.
func (b *Broker) repeatable(r *notify.Request, socket int, address []byte, connect func() error) error {
	cookie, err := unix.GetsockoptUint64(socket, unix.SOL_SOCKET, unix.SO_COOKIE)
	if err != nil {
		return err
	}
	c := b.connection(cookie, string(address))
	c.turn.Lock()
	defer c.turn.Unlock()
	if err := r.StillWaiting(); err != nil { // it may have waited long for its turn
		return err
	}
	if !c.begun {
		err := connect()
		c.begun = err == nil || errors.Is(err, unix.EINPROGRESS)
		return err
	}
	switch err := connect(); {
	case errors.Is(err, unix.EISCONN):
		return nil
	case errors.Is(err, unix.EALREADY):
		return unix.EINPROGRESS
	default:
		return err
	}
}

func (b *Broker) connection(cookie uint64, address string) *connection {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	i := slices.IndexFunc(b.connections, func(c *connection) bool { return c.cookie == cookie && c.address == address })
	if i >= 0 {
		return b.connections[i]
	}
	c := &connection{cookie: cookie, address: address}
	b.connections = append(b.connections[max(len(b.connections)+1-maxRemembered, 0):], c)
	return c
}
