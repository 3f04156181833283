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
	// abstractName is set, alone, for a Unix socket with no file.
	abstractName string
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
	byInode map[uint64]ownSocket
	// ports holds each port that the call has had.
	ports map[uint16]bool
	// key signs the connections to private listeners.
	key [16]byte
}

func (o *ownSockets) add(socket int, own ownSocket) error {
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
		if err := unix.EpollCtl(int(o.set.Fd()), unix.EPOLL_CTL_ADD, socket, &unix.EpollEvent{}); err != nil {
			return err
		}
	}
	o.byInode[inode] = own
	o.notePort(own.address.Port())
	if len(o.byInode)%pruneEvery == 0 {
		o.prune()
	}
	return nil
}

// pruneEvery keeps what is remembered in proportion to what is open.
const pruneEvery = 256

func (o *ownSockets) notePort(port uint16) {
	if o.ports == nil {
		o.ports = map[uint16]bool{}
	}
	o.ports[port] = true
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

func (o *ownSockets) find(matches func(ownSocket) bool) (ownSocket, bool) {
	o.prune()
	for _, own := range o.byInode {
		if matches(own) {
			return own, true
		}
	}
	return ownSocket{}, false
}

func (o *ownSockets) close() {
	o.Lock()
	defer o.Unlock()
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
