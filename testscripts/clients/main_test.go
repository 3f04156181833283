//go:build linux && clients

// Package clients tests the server with the real Codex and Gemini CLI. Run it with `make test-clients`.
package clients

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// The server, and the folder of the clients' programs, which only the run inside the namespaces is told of.
var server, installed = os.Getenv("ISOLATED_SERVER"), os.Getenv("ISOLATED_CLIENTS")

func TestMain(m *testing.M) {
	var err error
	if server == "" {
		err = installAndIsolate()
	} else {
		err = raiseLoopback()
		if err == nil {
			m.Run()
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// installAndIsolate runs the tests again with no network and no environment. No client is run before that.
func installAndIsolate() error {
	dir, err := os.MkdirTemp("", "test-clients-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	built := filepath.Join(dir, "cli2mcp")
	if err := run(exec.Command("go", "build", "-o", built, "../../cmd/cli2mcp")); err != nil {
		return err
	}
	prefix := cmp.Or(os.Getenv("CLIENTS_PREFIX"), dir)
	install := exec.Command("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund",
		"--no-update-notifier", "@openai/codex", "@google/gemini-cli")
	if err := run(install); err != nil {
		return err
	}
	node, err := exec.LookPath("node")
	if err != nil {
		return err
	}
	tests := exec.Command("/proc/self/exe", os.Args[1:]...)
	tests.Env = []string{
		"PATH=" + filepath.Dir(node) + ":/usr/bin:/bin",
		"TMPDIR=" + dir,
		"ISOLATED_SERVER=" + built,
		"ISOLATED_CLIENTS=" + filepath.Join(prefix, "node_modules/.bin"),
	}
	tests.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	return run(tests)
}

func run(cmd *exec.Cmd) error {
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd.Args[0], err)
	}
	return nil
}

// raiseLoopback refuses a namespace that is not new: there, no interface is up.
func raiseLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, found := range interfaces {
		if found.Flags&net.FlagUp != 0 {
			return fmt.Errorf("%s is up, so this is not a new network namespace", found.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
