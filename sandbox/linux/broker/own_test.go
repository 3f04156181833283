//go:build linux && (amd64 || arm64)

package broker

import (
	"net/netip"
	"testing"

	"golang.org/x/sys/unix"
)

func datagramSocket(t *testing.T, family int) int {
	socket, err := unix.Socket(family, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Close(socket) })
	return socket
}

// An IPv6 socket bound to ::ffff:0.0.0.0 leaves the port at ::1 to others.
func TestMappedAddressAnswersForIPv4Alone(t *testing.T) {
	own := socketAt(datagramSocket(t, unix.AF_INET6), netip.MustParseAddrPort("0.0.0.0:7"))
	for to, want := range map[string]bool{"127.0.0.1:7": true, "[::1]:7": false} {
		if got := own.answersAt(netip.MustParseAddrPort(to), false); got != want {
			t.Errorf("answers at %s: %v", to, got)
		}
	}
}

func TestLateRequestOpensNothingAfterClose(t *testing.T) {
	var own ownSockets
	own.close()
	if err := own.add(datagramSocket(t, unix.AF_INET), ownSocket{}); err == nil || own.set != nil {
		t.Errorf("a set was made: %v", err)
	}
}
