//go:build unix

package unconfined

import (
	"context"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

func TestPortableLauncherReportsExitsAndEndsItsGroup(t *testing.T) {
	shell, err := Backend{}.Confine(sandbox.Spec{Path: "/bin/sh", Argv0: "sh", Policy: sandbox.Policy{Off: true}})
	if err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]sandbox.Exit{
		"echo; exit 3":                  {Code: 3},
		"trap '' TERM; echo; sleep 300": {Code: 137, Signal: "SIGKILL", Stopped: true},
	} {
		r, w, _ := os.Pipe()
		process, err := shell.Start(sandbox.Command{Args: []string{"-c", script}, Stdout: w, Stderr: w})
		w.Close()
		if err != nil {
			t.Fatal(err)
		}
		_, _ = r.Read(make([]byte, 1))
		ctx, cancel := context.WithCancel(t.Context())
		if want.Stopped {
			cancel()
		}
		got, err := process.Wait(ctx, 10*time.Millisecond)
		_, _ = r.Read(make([]byte, 1)) // returns only when sleep is gone too
		cancel()
		if !reflect.DeepEqual(got, want) || err != nil {
			t.Errorf("%s: %+v, %v", script, got, err)
		}
	}
}
