//go:build linux

package testscripts

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

var socketActions = actions{
	"vsock":  creating(unix.AF_VSOCK, unix.SOCK_STREAM, 0),
	"raw":    creating(unix.AF_INET, unix.SOCK_RAW, unix.IPPROTO_RAW),
	"packet": creating(unix.AF_PACKET, unix.SOCK_RAW, 0),
	"mptcp": func(address string) error {
		return onSocket(unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP, func(fd int) error {
			return unix.Connect(fd, inet(address))
		})
	},
	"tcp-mapped": func(address string) error {
		to := netip.MustParseAddrPort(address)
		return onSocket(unix.AF_INET6, unix.SOCK_STREAM, 0, func(fd int) error {
			return unix.Connect(fd, &unix.SockaddrInet6{Addr: to.Addr().As16(), Port: int(to.Port())})
		})
	},
	"fast-open": func(address string) error {
		return onSocket(unix.AF_INET, unix.SOCK_STREAM, 0, func(fd int) error {
			return unix.Sendto(fd, []byte("hello"), unix.MSG_FASTOPEN, inet(address))
		})
	},
	"udp-unconnected": func(address string) error {
		return onSocket(unix.AF_INET, unix.SOCK_DGRAM, 0, func(fd int) error {
			return unix.Sendto(fd, []byte("hello"), 0, inet(address))
		})
	},
	"listen-unbound": func(string) error {
		return onSocket(unix.AF_INET, unix.SOCK_STREAM, 0, func(fd int) error {
			_ = unix.BindToDevice(fd, "lo")
			return unix.Listen(fd, 1)
		})
	},
	"unix-pair": func(path string) error {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(pair[0], []byte("hello"), 0, &unix.SockaddrUnix{Name: path})
	},
	"unix-own": func(path string) error {
		listener, err := net.Listen("unix", path)
		if err != nil {
			return err
		}
		defer listener.Close()
		return errorOf(net.Dial("unix", path))
	},
	"unix-linked": func(path string) error {
		link := os.Getenv("TMPDIR") + "/linked"
		if err := os.Link(path, link); err != nil {
			return err
		}
		return errorOf(net.Dial("unix", link))
	},
	"unix-stall":         stall,
	"stall-then-connect": stallThenConnect,
	"tunnels":            openTunnels,
	"tcp-signalled":      connectUnderSignals,
	"tcp-polled":         connectByPolling,
	// a socket that is connected stays with its peer, however often it is asked
	"tcp-diverted": func(address string) error {
		return onSocket(unix.AF_INET, unix.SOCK_STREAM, 0, func(fd int) error {
			fatalIf(unix.Connect(fd, inet(os.Getenv("HTTP_PROXY"))))
			_ = unix.Connect(fd, inet(address))
			return unix.Connect(fd, inet(address))
		})
	},
	"proxy-get":     func(host string) error { return throughProxy(host, false) },
	"proxy-connect": func(host string) error { return throughProxy(host, true) },
}

func inet(address string) unix.Sockaddr {
	to := netip.MustParseAddrPort(strings.TrimPrefix(address, "http://"))
	return &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}
}

// onSocket succeeds where the kernel lacks the protocol: the sandbox would have refused first.
func onSocket(family, kind, protocol int, action func(fd int) error) error {
	fd, err := unix.Socket(family, kind, protocol)
	if err != nil {
		return reached(err, unix.EAFNOSUPPORT, unix.EPROTONOSUPPORT, unix.ENOPROTOOPT, unix.ENODEV)
	}
	defer unix.Close(fd)
	return action(fd)
}

func creating(family, kind, protocol int) func(string) error {
	return func(string) error { return onSocket(family, kind, protocol, func(int) error { return nil }) }
}

// stall leaves a connect waiting on a listener whose queue is full.
func stall(path string) error {
	for kind := unix.SOCK_STREAM | unix.SOCK_NONBLOCK; ; {
		err := unix.Connect(must(unix.Socket(unix.AF_UNIX, kind, 0)), &unix.SockaddrUnix{Name: path})
		if errors.Is(err, unix.EAGAIN) {
			break
		} else if err != nil {
			return err
		}
	}
	ended := make(chan error)
	go func() {
		ended <- unix.Connect(must(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)), &unix.SockaddrUnix{Name: path})
	}()
	select {
	case err := <-ended:
		return fmt.Errorf("the connect did not wait: %w", err)
	case <-time.After(300 * time.Millisecond):
		return nil
	}
}

// stallThenConnect takes a count, a Unix socket that accepts nothing, and a healthy TCP address.
func stallThenConnect(target string) error {
	words := strings.Fields(target)
	refused := make(chan error, 1)
	for range must(strconv.Atoi(words[0])) {
		go func() {
			err := unix.Connect(must(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)), &unix.SockaddrUnix{Name: words[1]})
			if err != nil {
				refused <- err
			}
		}()
	}
	select {
	case err := <-refused:
		return err
	case <-time.After(3 * time.Second):
		return errorOf(net.Dial("tcp", words[2]))
	}
}

// openTunnels takes a count and a host.
func openTunnels(target string) error {
	debug.SetGCPercent(-1) // which would close the connections
	count, host, _ := strings.Cut(target, " ")
	for range must(strconv.Atoi(count)) {
		if err := throughProxy(host, true); err != nil {
			return err
		}
	}
	return nil
}

// connectUnderSignals has the kernel start connects again, at every stage of their way through the broker.
func connectUnderSignals(address string) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread := unix.Gettid()
	for delay := range 100 {
		// A timer, since a signal that is sent would itself wait for the broker.
		var timer int32
		event := struct {
			value                  uintptr
			signal, notify, thread int32
			_                      [11]int32
		}{signal: int32(unix.SIGURG), notify: 4, thread: int32(thread)} // SIGEV_THREAD_ID
		when := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(delay+1) * 5000)}
		err := onSocket(unix.AF_INET, unix.SOCK_STREAM, 0, func(fd int) error {
			return cmp.Or(
				failure(unix.Syscall(unix.SYS_TIMER_CREATE, unix.CLOCK_MONOTONIC, uintptr(unsafe.Pointer(&event)),
					uintptr(unsafe.Pointer(&timer)))),
				failure(unix.Syscall6(unix.SYS_TIMER_SETTIME, uintptr(timer), 0, uintptr(unsafe.Pointer(&when)), 0, 0, 0)),
				unix.Connect(fd, inet(address)))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// connectByPolling asks again and again, as Ruby does.
func connectByPolling(address string) error {
	return onSocket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_NONBLOCK, 0, func(fd int) error {
		for range 3 {
			err := unix.Connect(fd, inet(address))
			err = reached(err, unix.EINPROGRESS, unix.EALREADY, unix.EISCONN)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// throughProxy fetches a page by hand, since Go's client keeps loopback hosts from the proxy.
func throughProxy(host string, tunnel bool) error {
	conn, err := net.Dial("tcp", strings.TrimPrefix(os.Getenv("HTTP_PROXY"), "http://"))
	if err != nil {
		return err
	}
	replies := bufio.NewReader(conn)
	ask := func(method, target string) error {
		_, sent := fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: %s\r\n\r\n", method, target, host)
		reply, err := http.ReadResponse(replies, nil) //nolint:bodyclose // the connection stays open until the call ends
		if err == nil && reply.StatusCode != http.StatusOK {
			err = errors.New(reply.Status)
		}
		return cmp.Or(sent, err)
	}
	if !tunnel {
		return ask(http.MethodGet, "http://"+host+"/")
	}
	if err := ask(http.MethodConnect, host); err != nil {
		return err
	}
	return ask(http.MethodGet, "/")
}
