//go:build linux

package box

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

func TestSecondProgramCannotUndoADenial(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(program, nil, 0o755); err != nil {
		t.Fatal(err)
	}
	shell, err := New(Config{Program: "sh", Rules: []sandbox.Rule{{Kind: sandbox.Deny, Path: program}}})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := shell.Running(program); err == nil {
		t.Error("the denied program was granted")
	}
}
