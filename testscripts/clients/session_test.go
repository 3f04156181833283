//go:build linux && clients

package clients

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const serverName = "box"

// client is a program that puts a model and MCP servers together.
type client interface {
	dialect
	name() string
	// configure points it at the session's model and server.
	configure(*session)
	// headless returns the arguments that make it take one prompt and exit.
	headless() []string
	// cutMarker is what it tells the model where it has cut a result.
	cutMarker() string
}

// session is one client with a home, a project and a model of its own.
type session struct {
	t      *testing.T
	client client
	model  *model
	// root holds the folders home and project.
	root, url       string
	env, serverArgs []string
}

// newSession has the client serve the config file tools.yaml, which the caller writes.
func newSession(t *testing.T, c client) *session {
	s := &session{t: t, client: c, model: &model{dialect: c}, root: t.TempDir()}
	api := httptest.NewServer(s.model)
	t.Cleanup(api.Close)
	s.url = api.URL
	s.env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir(), "HOME=" + s.path("home")}
	s.serverArgs = []string{"--config", s.path("tools.yaml")}
	must(0, os.Mkdir(s.path("project"), 0o700))
	c.configure(s)
	return s
}

func (s *session) path(name string) string { return filepath.Join(s.root, name) }

func (s *session) write(name, content string) {
	must(0, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	must(0, os.WriteFile(s.path(name), []byte(content), 0o600))
}

// command runs in the project, with the session's home.
func (s *session) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Minute)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = s.path("project")
	cmd.Env = s.env
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// start returns the client's command, for a model that will make these calls. A test that must
// answer the client, as over `codex app-server`, gives its own arguments and then asks model.heard.
func (s *session) start(calls []toolCall, args ...string) *exec.Cmd {
	s.model.calls = calls
	return s.command(filepath.Join(installed, s.client.name()), args...)
}

// play runs the client until the model has made the calls, and returns what the model heard.
func (s *session) play(calls ...toolCall) (opening string, results []string) {
	s.t.Helper()
	said, err := s.start(calls, s.client.headless()...).CombinedOutput()
	opening, results = s.model.heard()
	if err != nil || !strings.Contains(string(said), "Finished.") || len(results) != len(calls) {
		s.t.Fatalf("%d of %d calls, and %v: %.3000s", len(results), len(calls), err, said)
	}
	return opening, results
}
