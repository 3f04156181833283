// Package natsd runs a NATS server on loopback, for tests and benchmarks.
package natsd

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// Server keeps its port and its data when it is started again.
type Server struct {
	// Dir holds its data and its log, and Options are added to its command line.
	Dir     string
	Options []string
	Process *os.Process

	port string
}

// Program finds a server's program, which Debian puts outside an ordinary user's PATH.
func Program(name string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	return "/usr/sbin/" + name
}

// Address is HOST:PORT, once it has been started.
func (s *Server) Address() string { return "127.0.0.1:" + s.port }

// URL is for --queue.
func (s *Server) URL() string { return "nats://" + s.Address() }

var ready = regexp.MustCompile(`(?s)client connections on [\d.]+:(\d+).*Server is ready`)

// Start returns once it takes connections.
func (s *Server) Start() error {
	if s.port == "" {
		s.port = "-1"
	}
	log, err := os.Create(filepath.Join(s.Dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	args := append([]string{"--addr", "127.0.0.1", "--port", s.port, "--jetstream", "--store_dir", s.Dir}, s.Options...)
	cmd := exec.Command(Program("nats-server"), args...)
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.Process = cmd.Process
	var said []byte
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		said, _ = os.ReadFile(log.Name())
		if match := ready.FindSubmatch(said); match != nil {
			s.port = string(match[1])
			return nil
		}
	}
	s.Kill()
	return fmt.Errorf("nats-server did not start:\n%s", said)
}

// Kill gives it no time to tidy up. It may be called again.
func (s *Server) Kill() {
	_ = s.Process.Kill()
	_, _ = s.Process.Wait()
}
