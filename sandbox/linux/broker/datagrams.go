//go:build linux && (amd64 || arm64)

package broker

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
)

const (
	maxDatagram = 1 << 16
	maxControl  = 1 << 12
	maxParts    = 1024 // the kernel's UIO_MAXIOV
)

// message is struct msghdr, whose pointers lead into the caller's memory.
type message struct {
	Name                 uint64
	NameSize, _          uint32
	Parts, PartCount     uint64
	Control, ControlSize uint64
	_                    uint64
}

// part is struct iovec.
type part struct {
	Base, Size uint64
}

// send serves a datagram that names its address. Any other send is handed back, since Landlock lets
// the call itself address none.
func (b *Broker) send(r *notify.Request) error {
	header, flags, err := headerOf(r)
	if err != nil || header.Name == 0 {
		return notify.ErrProceed
	}
	raw, err := readDestination(r, header.Name, int(header.NameSize))
	if err != nil {
		return notify.ErrProceed
	}
	to, ok := inetAddress(raw)
	if !ok {
		return notify.ErrProceed
	}
	return b.withSocket(r, raw, func(socket, family int) error {
		if !isInet(family) || isStream(socket) {
			return notify.ErrProceed
		}
		data, control, err := contentsOf(r, header)
		if err != nil {
			return err
		}
		if _, err := b.prepareToReach(socket, family, to); err != nil {
			return err
		}
		if err := b.sendingFrom(socket, func() error { return sendNow(socket, raw, data, control, flags) }); err != nil {
			return err
		}
		return answerSent(r, len(data))
	})
}

func headerOf(r *notify.Request) (header message, flags int, err error) {
	switch {
	case r.Call == unix.SYS_SENDTO:
		return message{Name: r.Args[4], NameSize: uint32(r.Args[5])}, r.Int(3), nil
	case r.Call == unix.SYS_SENDMSG:
		flags = r.Int(2)
	case r.Int(2) == 0: // sendmmsg, of no message
		return header, 0, nil
	default:
		flags = r.Int(3)
	}
	raw, err := r.Bytes(1, unix.SizeofMsghdr)
	if err == nil {
		_, err = binary.Decode(raw, binary.NativeEndian, &header)
	}
	return header, flags, err
}

func contentsOf(r *notify.Request, header message) (data, control []byte, err error) {
	if header.PartCount > maxParts || header.ControlSize > maxControl {
		return nil, nil, unix.EMSGSIZE
	}
	parts := []part{{r.Args[1], r.Args[2]}}
	if r.Call != unix.SYS_SENDTO {
		parts = make([]part, header.PartCount)
		raw, err := r.BytesAt(header.Parts, len(parts)*unix.SizeofIovec)
		if err != nil {
			return nil, nil, err
		}
		_, _ = binary.Decode(raw, binary.NativeEndian, parts) // it has just the size
	}
	for _, part := range parts {
		if part.Size > uint64(maxDatagram-len(data)) {
			return nil, nil, unix.EMSGSIZE
		}
		more, err := r.BytesAt(part.Base, int(part.Size))
		if err != nil {
			return nil, nil, err
		}
		data = append(data, more...)
	}
	control, err = r.BytesAt(header.Control, int(header.ControlSize))
	return data, control, errors.Join(err, r.StillWaiting())
}

// sendNow never waits, which would hold up the call's other requests.
func sendNow(socket int, address, data, control []byte, flags int) error {
	header := unix.Msghdr{
		Name:       &address[0],
		Namelen:    uint32(len(address)),
		Iov:        &unix.Iovec{Base: unsafe.SliceData(data), Len: uint64(len(data))},
		Iovlen:     1,
		Control:    unsafe.SliceData(control),
		Controllen: uint64(len(control)),
	}
	flags = flags&^unix.MSG_ZEROCOPY | unix.MSG_DONTWAIT | unix.MSG_NOSIGNAL
	_, _, errno := unix.Syscall(unix.SYS_SENDMSG, uintptr(socket), uintptr(unsafe.Pointer(&header)), uintptr(flags))
	if errno != 0 {
		return errno
	}
	return nil
}

// answerSent tells sendmmsg that one message went, and its caller then sends the rest.
func answerSent(r *notify.Request, size int) error {
	if r.Call != unix.SYS_SENDMMSG {
		return r.AnswerWith(size)
	}
	if err := r.WriteAt(r.Args[1]+unix.SizeofMsghdr, binary.NativeEndian.AppendUint32(nil, uint32(size))); err != nil {
		return err
	}
	return r.AnswerWith(1)
}
