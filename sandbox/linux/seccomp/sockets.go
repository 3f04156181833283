//go:build linux && (amd64 || arm64)

package seccomp

import "golang.org/x/sys/unix"

func ofType(kind uint32) argument {
	const socketTypeMask = 0xf
	return argument{1, socketTypeMask, kind}
}

// addSocketRules allows sockets by kind. That leaves out MPTCP, SCTP, netlink, vsock and packet
// sockets, none of which Landlock sees.
func (f Filter) addSocketRules(rules callRules) {
	both := []uint32{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR}
	local := equals(0, unix.AF_UNIX)
	connected := []callRule{
		when(allow, local, ofType(unix.SOCK_STREAM)),
		when(allow, local, ofType(unix.SOCK_SEQPACKET)),
	}
	switch f.Unix {
	case AllUnixSockets:
		rules.addAll(both, when(allow, local))
	case ConnectedUnixSockets:
		rules.addAll(both, connected...)
	case NoUnixSockets:
		rules.add(unix.SYS_SOCKETPAIR, connected...)
	}
	if f.TCP {
		rules.allowInternet(unix.SOCK_STREAM, unix.IPPROTO_TCP)
	}
	if f.UDP {
		rules.allowInternet(unix.SOCK_DGRAM, unix.IPPROTO_UDP)
	}
	rules.addAll(both, always(fail(unix.EACCES)))
	rules.add(unix.SYS_CONNECT, always(f.Connect.verdict()))
	rules.add(unix.SYS_LISTEN, always(f.Listen.verdict()))
	if f.TCP && !f.AnyAddress {
		// Fast Open connects without connect, and a routing header picks the first hop.
		for call, flags := range map[uint32]uint32{unix.SYS_SENDTO: 3, unix.SYS_SENDMSG: 2, unix.SYS_SENDMMSG: 3} {
			rules.add(call, when(fail(unix.EOPNOTSUPP), hasBits(flags, unix.MSG_FASTOPEN)))
		}
		rules.add(unix.SYS_SETSOCKOPT,
			when(denied, equals(1, unix.SOL_IPV6), equals(2, unix.IPV6_RTHDR)),
			when(denied, equals(1, unix.SOL_IP), equals(2, unix.IP_OPTIONS)))
	}
}

func (r callRules) allowInternet(kind, protocol uint32) {
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		r.add(unix.SYS_SOCKET,
			when(allow, equals(0, family), ofType(kind), equals(2, 0)),
			when(allow, equals(0, family), ofType(kind), equals(2, protocol)))
	}
}
