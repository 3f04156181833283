//go:build linux && (amd64 || arm64)

package broker

import (
	"crypto/rand"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ownSocket is something of the call's that it may connect or send to.
type ownSocket struct {
	address netip.AddrPort
	tcp     bool
	// takesIPv4 is set on a socket at :: that also answers for 0.0.0.0.
	takesIPv4 bool
	// private is set on a listener that takes only signed connections.
	private bool
	// abstract is set, alone, for a Unix socket with no file.
	abstract abstractName
}

// abstractName includes the socket's type, since the kernel gives each name out once for each type.
type abstractName struct {
	kind int
	name string
}

// socketAt describes a socket that has an address, or is about to.
func socketAt(socket int, address netip.AddrPort) ownSocket {
	only, err := unix.GetsockoptInt(socket, unix.SOL_IPV6, unix.IPV6_V6ONLY)
	takesIPv4 := address.Addr() == netip.IPv6Unspecified() && err == nil && only == 0
	return ownSocket{address: address, tcp: isStream(socket), takesIPv4: takesIPv4}
}

func (s ownSocket) hasPlaceOf(other ownSocket) bool {
	return s.address == other.address && s.tcp == other.tcp && s.takesIPv4 == other.takesIPv4
}

func (s ownSocket) answersAt(to netip.AddrPort, tcp bool) bool {
	at := s.address.Addr()
	anyAddress := at.IsUnspecified() && (at.Is4() == to.Addr().Is4() || s.takesIPv4)
	return s.tcp == tcp && s.address.Port() == to.Port() && (at == to.Addr() || anyAddress)
}

// ownSockets knows which sockets of a call are still open, without keeping any open: the kernel drops
// a file from an epoll set when its last user closes it. The zero value is ready.
type ownSockets struct {
	// Mutex also keeps a trial of an address from getting in the way of the call's own bind.
	sync.Mutex
	set     *os.File
	closed  bool
	byInode map[uint64]ownSocket
	// ports holds each TCP port that the call has had, with the last socket that had it.
	ports map[uint16]ownSocket
	// key signs the connections to private listeners.
	key [16]byte
}

func (o *ownSockets) add(socket int, own ownSocket) error {
	if o.closed {
		return unix.EBADF
	}
	if o.set == nil {
		set, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
		if err != nil {
			return err
		}
		o.set = os.NewFile(uintptr(set), "sockets")
		o.byInode = map[uint64]ownSocket{}
	}
	inode := inodeOf(socket)
	if _, known := o.byInode[inode]; !known {
		event := &unix.EpollEvent{Fd: int32(inode)}
		if err := unix.EpollCtl(int(o.set.Fd()), unix.EPOLL_CTL_ADD, socket, event); err != nil {
			return err
		}
	}
	o.byInode[inode] = own
	o.notePort(own)
	if len(o.byInode)%pruneEvery == 0 {
		o.prune()
	}
	return nil
}

// pruneEvery keeps what is remembered in proportion to what is open.
const pruneEvery = 256

func (o *ownSockets) notePort(own ownSocket) {
	if !own.tcp {
		return
	}
	if o.ports == nil {
		o.ports = map[uint16]ownSocket{}
	}
	o.ports[own.address.Port()] = own
}

// prune forgets the sockets that have been closed.
func (o *ownSockets) prune() {
	if len(o.byInode) == 0 {
		return
	}
	info, _ := os.ReadFile("/proc/self/fdinfo/" + strconv.Itoa(int(o.set.Fd())))
	open := map[uint64]ownSocket{}
	for word := range strings.FieldsSeq(string(info)) {
		digits, isInode := strings.CutPrefix(word, "ino:")
		inode, _ := strconv.ParseUint(digits, 16, 64)
		if own, known := o.byInode[inode]; isInode && known {
			open[inode] = own
		}
	}
	o.byInode = open
}

// hungUp returns what the set says of each socket that takes no connections: the low half of its inode.
func (o *ownSockets) hungUp() map[int32]bool {
	if len(o.byInode) == 0 {
		return nil
	}
	events := make([]unix.EpollEvent, len(o.byInode))
	count, _ := unix.EpollWait(int(o.set.Fd()), events, 0)
	found := map[int32]bool{}
	for _, event := range events[:max(count, 0)] {
		found[event.Fd] = event.Events&unix.EPOLLHUP != 0
	}
	return found
}

// find passes over a listener that was shut down, whose port may be another's by now.
func (o *ownSockets) find(matches func(ownSocket) bool) (ownSocket, bool) {
	o.prune()
	hungUp := o.hungUp()
	for inode, own := range o.byInode {
		isShutDown := own.tcp && hungUp[int32(inode)]
		if matches(own) && !isShutDown {
			return own, true
		}
	}
	return ownSocket{}, false
}

func (o *ownSockets) close() {
	o.Lock()
	defer o.Unlock()
	o.closed = true
	_ = o.set.Close()
	o.byInode = map[uint64]ownSocket{}
}

// sign has a TCP socket sign its segments with the call's key, and drop those of any peer that does not.
func (o *ownSockets) sign(socket, family int) error {
	if o.key == [16]byte{} {
		_, _ = rand.Read(o.key[:]) // it never fails
	}
	peers := []netip.Addr{netip.IPv4Unspecified()}
	if family == unix.AF_INET6 {
		peers = append(peers, netip.IPv6Unspecified())
	}
	for _, peer := range peers {
		option := unix.TCPMD5Sig{Flags: unix.TCP_MD5SIG_FLAG_PREFIX, Keylen: uint16(len(o.key))}
		copy(option.Key[:], o.key[:])
		option.Addr.Family = uint16(family)
		if family == unix.AF_INET6 {
			(*unix.RawSockaddrInet6)(unsafe.Pointer(&option.Addr)).Addr = peer.As16()
		}
		if err := unix.SetsockoptTCPMD5Sig(socket, unix.IPPROTO_TCP, unix.TCP_MD5SIG_EXT, &option); err != nil {
			return err
		}
	}
	return nil
}

// CanSign reports whether this kernel can keep other programs from a call's listeners.
var CanSign = sync.OnceValue(func() bool {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(socket)
	return new(ownSockets).sign(socket, unix.AF_INET) == nil
})
