//go:build linux

package call

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// shell returns an entry for sh that can write a new directory.
func shell(t *testing.T) *Entry {
	confined, err := box.New(box.Config{Program: "sh", Dir: paths.Resolve(t.TempDir())})
	if err != nil {
		t.Fatal(err)
	}
	return &Entry{Box: confined, FixedArgs: []string{"-c"}, Timeout: time.Minute, MaxStdout: 1000, MaxStderr: 1000}
}

func mustCheck(t *testing.T, plan Plan) Checked {
	checked, err := Check(plan)
	if err != nil {
		t.Fatal(err)
	}
	return checked
}

func TestASandboxCanOnlyBeNarrowed(t *testing.T) {
	own := shell(t).Box
	for name, policy := range map[string]sandbox.Policy{
		"another's grants": shell(t).Box.Policy,
		"no sandbox":       {Off: true},
	} {
		if _, err := own.Under(policy); err == nil {
			t.Error("a call got", name)
		}
	}
	if _, err := own.Under(own.Policy.WithoutWrites()); err != nil {
		t.Error(err)
	}
}

func TestAPlanCanHaveItsOwnDirectory(t *testing.T) {
	entry := shell(t)
	inside := filepath.Join(entry.Box.Policy.Dir, "inside")
	if err := os.Mkdir(inside, 0o700); err != nil {
		t.Fatal(err)
	}
	result := mustCheck(t, Plan{Entry: entry, Args: []string{"pwd -P"}, Dir: inside}).Run(t.Context(), Watch{})
	if result.Text != inside+"\n" {
		t.Error(result.Text)
	}
}
