//go:build linux && (amd64 || arm64)

package broker

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"
)

func TestSocketHearsOnlyItsDevice(t *testing.T) {
	const patience = 20_000 // milliseconds
	sender := datagramSocket(t, unix.AF_INET)
	sendThroughLoopback := func(device uint32) unix.PollFd {
		socket := datagramSocket(t, unix.AF_INET)
		address := &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}
		err := errors.Join(hearOnly(socket, device), unix.Bind(socket, address))
		address.Port = int(localAddress(socket).Port())
		if err := errors.Join(err, unix.Sendto(sender, []byte("x"), 0, address)); err != nil {
			t.Fatal(err)
		}
		return unix.PollFd{Fd: int32(socket), Events: unix.POLLIN}
	}
	watched := []unix.PollFd{sendThroughLoopback(loopbackIndex + 1), sendThroughLoopback(loopbackIndex)}
	_, err := unix.Poll(watched, patience)
	for errors.Is(err, unix.EINTR) {
		_, err = unix.Poll(watched, patience)
	}
	if watched[0].Revents != 0 || watched[1].Revents == 0 {
		t.Errorf("only the second should have heard: %+v, %v", watched, err)
	}
}

func TestKeepingToLoopbackCannotBeUndone(t *testing.T) {
	socket := datagramSocket(t, unix.AF_INET)
	disconnect := make([]byte, unix.SizeofSockaddrInet4)
	if err := errors.Join(keepToLoopback(socket), withAddress(unix.SYS_CONNECT, socket, disconnect)); err != nil {
		t.Fatal(err)
	}
	_ = unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DETACH_FILTER, 0)
	if filterOf(socket) == (deviceFilter{}) {
		t.Error("the filter is gone")
	}
	if err := keepToLoopback(socket); err != nil {
		t.Errorf("a second time: %v", err)
	}
	other := datagramSocket(t, unix.AF_INET)
	if err := hearOnly(other, loopbackIndex+1); err != nil || keepToLoopback(other) == nil {
		t.Errorf("a filter that was locked first passed: %v", err)
	}
}
