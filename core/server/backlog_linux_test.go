package server

import (
	"net"
	"os"
	"testing"
	"time"
)

func TestAnEmptiedListenerHasNothingToReset(t *testing.T) {
	listener, err := Bind(t.Context(), &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	early, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer early.Close()
	d := &door{TCPListener: listener}
	time.AfterFunc(3*settleTime, func() { // as on a busy machine
		if connection, err := d.Accept(); err == nil {
			connection.Close()
		}
	})
	d.empty()
	if backlog(listener) != 0 {
		t.Error("a connection is still waiting")
	}
	if _, err := net.DialTimeout("tcp", listener.Addr().String(), 300*time.Millisecond); !os.IsTimeout(err) {
		t.Errorf("a late connection was answered: %v", err)
	}
}
