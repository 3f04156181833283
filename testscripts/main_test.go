//go:build linux

// Package testscripts tests the built binaries end to end, with real processes and the real kernel.
package testscripts

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// binDir holds the binaries under test, where any user can run them.
var binDir string

// prebuilt names a folder of binaries to test, for a machine without Go.
var prebuilt = os.Getenv("CLI2MCP_TEST_BIN")

func TestMain(m *testing.M) {
	testscript.Main(builtFirst{m}, map[string]func(){
		"cli2mcp": func() { runAsConfigured("cli2mcp") },
		"attempt": attemptMain,
	})
}

type builtFirst struct{ *testing.M }

func (m builtFirst) Run() int {
	var err error
	binDir, err = os.MkdirTemp("", "cli2mcp-test-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(binDir)
	build := exec.Command("go", "build", "-o", binDir, "../cmd/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if prebuilt != "" {
		build = exec.Command("cp", "-R", prebuilt+"/.", binDir)
	}
	if output, err := build.CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, output)
	}
	helpers := filepath.SplitList(os.Getenv("PATH"))[0]
	openToAll(binDir, helpers, filepath.Dir(helpers))
	return m.M.Run()
}

func openToAll(dirs ...string) {
	for _, dir := range dirs {
		if err := os.Chmod(dir, 0o755); err != nil {
			log.Fatal(err)
		}
	}
}

// goSettings lets a script build Go code with the caches that built the tests.
var goSettings = sync.OnceValue(func() (env []string) {
	if prebuilt != "" {
		return nil
	}
	keys := []string{"GOROOT", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS"}
	values := strings.Split(string(must(exec.Command("go", append([]string{"env"}, keys...)...).Output())), "\n")
	for i, key := range keys {
		env = append(env, key+"="+values[i])
	}
	return env
})

// newMark returns a long time to sleep that no other process uses, so that survivors can be found.
func newMark() string { return fmt.Sprintf("300.%d", rand.Uint32()) }

func TestCLI(t *testing.T) { runScripts(t, "cli", machine{}) }

func TestPrograms(t *testing.T) { runScripts(t, "programs", machine{}) }

func TestPlugins(t *testing.T) { runScripts(t, "plugins", machine{}) }

func TestSandbox(t *testing.T) {
	for _, m := range machines() {
		t.Run(m.String(), func(t *testing.T) {
			t.Parallel()
			// The scripts in sandbox depend on neither the ABI nor the broker.
			runScripts(t, "containment", m)
			if m.maxABI == 0 && !m.noBroker {
				runScripts(t, "sandbox", m)
			}
		})
	}
}

func runScripts(t *testing.T, dir string, m machine) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", dir),
		RequireExplicitExec: true,
		Cmds:                commands,
		Condition:           m.condition,
		Setup: func(env *testscript.Env) error {
			openToAll(filepath.Dir(env.WorkDir))
			repository, err := filepath.Abs("..")
			env.Values[testingKey{}] = env.T()
			env.Setenv("MARK", newMark())
			env.Setenv("REPO", repository)
			env.Setenv("BIN", binDir)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("LANG", "C.UTF-8")
			env.Setenv("PATH", filepath.Join(env.WorkDir, "bin")+":"+filepath.SplitList(os.Getenv("PATH"))[0]+":/usr/bin:/bin")
			env.Vars = slices.Concat(env.Vars, m.environment(), goSettings())
			scripts, _ := filepath.Glob(filepath.Join(env.WorkDir, "bin", "*"))
			openToAll(scripts...)
			if err == nil {
				err = os.MkdirAll(env.Getenv("HOME"), 0o755)
			}
			return err
		},
	})
}
