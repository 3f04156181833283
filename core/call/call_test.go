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

func TestAPlanCanHaveLessThanItsEntry(t *testing.T) {
	entry := shell(t)
	file := filepath.Join(entry.Box.Policy.Dir, "file")
	plan := Plan{Entry: entry, Args: []string{"echo new >file"}, Policy: new(entry.Box.Policy.WithoutWrites())}
	result := mustCheck(t, plan).Run(t.Context(), Watch{})
	if _, err := os.Stat(file); err == nil || !result.Denied {
		t.Errorf("without writes: %+v", result)
	}
	plan.Policy = nil
	result = mustCheck(t, plan).Run(t.Context(), Watch{})
	if _, err := os.Stat(file); err != nil || result.IsError {
		t.Errorf("under the entry's policy: %+v", result)
	}
}

func TestAPlanCannotHaveMoreThanItsEntry(t *testing.T) {
	entry := shell(t)
	other := shell(t).Box.Policy
	for name, plan := range map[string]Plan{
		"another's grants":    {Entry: entry, Policy: &other},
		"no sandbox":          {Entry: entry, Policy: &sandbox.Policy{Off: true}},
		"another's directory": {Entry: entry, Dir: other.Dir},
	} {
		if _, err := Check(plan); err == nil {
			t.Error("a Plan got", name)
		}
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
