//go:build linux && (amd64 || arm64)

package seccomp

import "golang.org/x/sys/unix"

func ofType(kind uint32) argument {
	const socketTypeMask = 0xf
	return argument{1, socketTypeMask, kind}
}

// SentByLauncher marks the sendmsg that posts the listener, which nobody could yet answer. A call gains
// nothing by it: Landlock refuses the datagrams that the broker does not send.
const SentByLauncher = unix.MSG_EOR

// addSocketRules allows sockets by kind. That leaves out MPTCP, SCTP, vsock and packet sockets, none of
// which Landlock sees, and all of netlink but the list of interfaces, which takes a capability to change.
func (f Filter) addSocketRules(rules callRules) {
	made := allow
	if f.HoldSockets {
		made = notify
	}
	local := equals(0, unix.AF_UNIX)
	for _, kind := range []uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET} {
		rules.add(unix.SYS_SOCKETPAIR, when(allow, local, ofType(kind)))
		if f.Unix != NoUnixSockets {
			rules.add(unix.SYS_SOCKET, when(made, local, ofType(kind)))
		}
	}
	both := []uint32{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR}
	if f.Unix == AllUnixSockets {
		rules.addAll(both, when(allow, local))
	}
	if f.TCP {
		rules.addInternet(made, unix.SOCK_STREAM, unix.IPPROTO_TCP)
	}
	if f.UDP {
		rules.addInternet(made, unix.SOCK_DGRAM, unix.IPPROTO_UDP)
	}
	rules.add(unix.SYS_SOCKET, when(allow, equals(0, unix.AF_NETLINK), equals(2, unix.NETLINK_ROUTE)))
	rules.addAll(both, always(fail(unix.EACCES)))
	rules.add(unix.SYS_CONNECT, always(f.Connect.verdict()))
	rules.add(unix.SYS_LISTEN, always(f.Listen.verdict()))
	if f.TCP && !f.AnyAddress {
		f.addDetourRules(rules)
	}
	if f.Send == Brokered {
		rules.add(unix.SYS_SENDTO, when(allow, equals(5, 0)), always(notify))
		rules.add(unix.SYS_SENDMSG, when(allow, hasBits(2, SentByLauncher)), always(notify))
		rules.add(unix.SYS_SENDMMSG, always(notify))
	}
}

// addDetourRules close the ways round a connect or a listen that was checked. Fast Open connects
// without connect, a routing header picks the first hop, and a listener's key keeps others out.
func (f Filter) addDetourRules(rules callRules) {
	for call, flags := range map[uint32]uint32{unix.SYS_SENDTO: 3, unix.SYS_SENDMSG: 2, unix.SYS_SENDMMSG: 3} {
		rules.add(call, when(fail(unix.EOPNOTSUPP), hasBits(flags, unix.MSG_FASTOPEN)))
	}
	rules.add(unix.SYS_SETSOCKOPT,
		when(denied, equals(1, unix.SOL_IPV6), equals(2, unix.IPV6_RTHDR)),
		when(denied, equals(1, unix.SOL_IP), equals(2, unix.IP_OPTIONS)),
		when(denied, equals(1, unix.SOL_TCP), equals(2, unix.TCP_MD5SIG)),
		when(denied, equals(1, unix.SOL_TCP), equals(2, unix.TCP_MD5SIG_EXT)))
}

func (r callRules) addInternet(made verdict, kind, protocol uint32) {
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		r.add(unix.SYS_SOCKET,
			when(made, equals(0, family), ofType(kind), equals(2, 0)),
			when(made, equals(0, family), ofType(kind), equals(2, protocol)))
	}
}
