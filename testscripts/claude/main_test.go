//go:build linux && claude

// Package claude tests the bridge with the real Claude Code. Run it with `make test-claude`.
package claude

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// The programs under test, which only the run inside the namespaces is told of.
var server, claude = os.Getenv("ISOLATED_SERVER"), os.Getenv("ISOLATED_CLAUDE")

const systemPath = "PATH=/usr/bin:/bin"

func TestMain(m *testing.M) {
	var err error
	if claude == "" {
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

// installAndIsolate runs the tests again with no network and no environment. Claude is not run before that.
func installAndIsolate() error {
	dir, err := os.MkdirTemp("", "test-claude-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	built := filepath.Join(dir, "cli2mcp")
	if err := run(exec.Command("go", "build", "-o", built, "../../cmd/cli2mcp")); err != nil {
		return err
	}
	install := exec.Command("npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund",
		"@anthropic-ai/claude-code")
	if err := run(install); err != nil {
		return err
	}
	installed, _ := filepath.Glob(filepath.Join(dir, "node_modules/@anthropic-ai/claude-code-linux-*/claude"))
	if len(installed) == 0 {
		return errors.New("the npm package has no program for this machine")
	}
	tests := exec.Command("/proc/self/exe", os.Args[1:]...)
	tests.Env = []string{systemPath, "TMPDIR=" + dir, "ISOLATED_SERVER=" + built, "ISOLATED_CLAUDE=" + installed[0]}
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
