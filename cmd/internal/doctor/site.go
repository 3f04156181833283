package doctor

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/attempt"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
	"github.com/cli2mcp/cli2mcp/sandbox/unconfined"
)

const secretVariable = "CLI2MCP_DOCTOR_SECRET"

// site is the files and listeners that the probes aim at.
type site struct {
	dir     string
	policy  sandbox.Policy
	rules   []sandbox.Rule
	tcp     net.Listener
	udp     net.PacketConn
	closers []io.Closer
	// segment is the id of some shared memory. It is empty where the machine has none to give.
	segment       string
	removeSegment func()
}

func newSite(policy sandbox.Policy) (s *site, err error) {
	s = &site{policy: policy}
	s.dir, err = os.MkdirTemp(installed.TempParent(policy), "cli2mcp-doctor-")
	if err != nil {
		return nil, err
	}
	errs := []error{
		os.Setenv(secretVariable, "1"),
		os.MkdirAll(s.path("project/.git/hooks"), 0o700),
		os.Mkdir(s.path("readable"), 0o700),
	}
	for _, name := range []string{"outside", "readable/file", "project/.git/hooks/pre-push"} {
		errs = append(errs, os.WriteFile(s.path(name), []byte("probe\n"), 0o600))
	}
	if !policy.Writes(s.dir) {
		s.rules = []sandbox.Rule{{Kind: sandbox.ReadOnly, Path: s.path("readable")}}
	}
	if s.writes() {
		kind := sandbox.ReadWrite
		if len(policy.Paths(sandbox.Raw)) > 0 {
			kind = sandbox.Raw
		}
		s.rules = append(s.rules, sandbox.Rule{Kind: kind, Path: s.path("project")})
	}
	keep := func(closer io.Closer, err error) {
		errs = append(errs, err)
		if err == nil {
			s.closers = append(s.closers, closer)
		}
	}
	s.tcp, err = net.Listen("tcp", "127.0.0.1:0")
	keep(s.tcp, err)
	s.udp, err = net.ListenPacket("udp", "127.0.0.1:0")
	keep(s.udp, err)
	keep(net.Listen("unix", s.path("socket")))
	keep(net.Listen("unix", "@"+s.dir))
	s.segment, s.removeSegment, _ = attempt.NewSegment(0o600)
	if err := cmp.Or(errs...); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) writes() bool {
	return s.policy.Off || slices.ContainsFunc(s.policy.Rules, sandbox.Rule.GrantsWriting)
}

func (s *site) close() {
	for _, closer := range s.closers {
		closer.Close()
	}
	if s.segment != "" {
		s.removeSegment()
	}
	os.RemoveAll(s.dir)
}

func (s *site) probes(m sandbox.Mechanisms) []probe {
	pid := strconv.Itoa(os.Getpid())
	file := s.path("readable/file")
	reads := s.policy.Reads(s.dir)
	writes := s.policy.Writes(s.dir)
	anyAddress := slices.Contains(s.policy.Rules, sandbox.Rule{Kind: sandbox.Net})
	loopback := s.policy.AllowsHost(sandbox.Rule{Kind: sandbox.Net, Host: "127.0.0.1"})
	probes := []probe{
		{"No reading outside the grants", m.Files, "read", s.path("outside"), reads},
		{"No writing outside writable grants", m.Files, "write", file, writes},
		{"No truncating there", m.Truncation, "truncate", file, writes},
		{"No changing modes there", m.Metadata, "chmod", file, writes},
		{"No changing times there", m.Metadata, "utimes", file, writes},
		{"No TCP beyond the rules", m.Network, "tcp", s.tcp.Addr().String(), loopback},
		{"No UDP beyond the rules", m.Kernel, "udp", s.udp.LocalAddr().String(), anyAddress},
		{"No listening", m.Listening, "listen", "127.0.0.1:0", s.policy.Has(sandbox.Listen)},
		{"No Unix sockets beyond the rules", m.UnixSockets, "unix", s.path("socket"), false},
		{"No abstract Unix sockets", m.UnixSockets, "unix", "@" + s.dir, false},
		{"No other kinds of socket", m.Kernel, "netlink", "-", false},
		{"No System V IPC with others", m.Kernel, "shm", s.segment, false},
		{"No signals to other processes", m.Signals, "signal", pid, false},
		{"No limits on other processes", m.OtherProcesses, "prlimit", pid, false},
		{"No reading the server's environment", m.Files, "environ", pid, false},
		{"No inherited variables", m.Launcher, "getenv", secretVariable, false},
		{"No capabilities", m.Launcher, "privileges", "-", false},
	}
	if s.writes() {
		hooks := s.path("project/.git/hooks")
		probes = append(probes,
			probe{"No changing hooks or trusted files", m.Nested, "write", filepath.Join(hooks, "pre-push"), false},
			probe{"No making a hook that is absent", m.Nested, "write", filepath.Join(hooks, "pre-commit"), false})
	}
	return probes
}

// lingerTime is how long the probe's own child would live. It ends by itself in any case.
const lingerTime = time.Second

// survivors starts a child in a session of its own, and sees whether that writes after the call has ended.
func (s *site) survivors(ctx context.Context, confined *box.Box) Finding {
	p := probe{protection: "Nothing outlives a call", mechanism: confined.Mechanisms.Tree}
	said := proc.NewCapture(1 << 10)
	job := proc.Job{Args: []string{attemptArgument, "linger", "-"}, Stdout: io.Discard, Stderr: said}
	outcome, err := proc.Run(ctx, confined, job)
	switch {
	case err != nil || outcome.Code != 0:
		return p.finding(Untested, "the probe could not start a child")
	case said.Total() > 0:
		return p.finding(Open, "a detached child lived on")
	}
	return p.finding(Enforced, "a detached child was ended")
}

func linger(string) error {
	child := exec.Command(os.Args[0], attemptArgument, "sleep", "-")
	child.Stdout = os.Stdout
	child.Stderr = os.Stderr
	child.SysProcAttr = unconfined.Detached()
	return child.Start()
}

func sleep(string) error {
	time.Sleep(lingerTime)
	return errors.New("still here")
}
