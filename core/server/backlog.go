package server

import (
	"context"
	"net"
	"sync/atomic"
	"time"
)

const (
	// settleTime lets handshakes that are under way finish.
	settleTime = 100 * time.Millisecond
	emptyTime  = 2 * time.Second
)

// Bind opens a listener for Listen. It turns off Multipath TCP, which has no way to hold off new connections.
func Bind(ctx context.Context, address *net.TCPAddr) (*net.TCPListener, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false)
	listener, err := config.Listen(ctx, "tcp", address.String())
	if err != nil {
		return nil, err
	}
	return listener.(*net.TCPListener), nil
}

// door is a listener that can be emptied before it closes. Closing resets what is in the backlog,
// and a proxy cannot safely retry a request that it has already sent there.
type door struct {
	*net.TCPListener
	shut atomic.Bool
}

func (d *door) Accept() (net.Conn, error) {
	connection, err := d.AcceptTCP()
	if err != nil {
		return nil, err
	}
	if d.shut.Load() {
		setLeastTTL(connection, 0) // it may have inherited the listener's
	}
	return connection, nil
}

// empty leaves new connections unanswered, and waits until those in the backlog are accepted. A
// client's retry finds the listener closed, which tells a proxy to try another replica.
func (d *door) empty() {
	d.shut.Store(true)
	setLeastTTL(d, 255)
	time.Sleep(settleTime)
	for started := time.Now(); backlog(d.TCPListener) > 0 && time.Since(started) < emptyTime; {
		time.Sleep(10 * time.Millisecond)
	}
}
