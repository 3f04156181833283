//go:build unix

package sandbox

import (
	"context"
	"os"
	"reflect"
	"testing"
	"time"
)

func TestPortableLauncherReportsExitsAndEndsItsGroup(t *testing.T) {
	box, err := New(Config{Program: "sh", Rules: []Rule{{Kind: Off}}})
	if err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]Exit{
		"echo; exit 3":                  {Code: 3},
		"trap '' TERM; echo; sleep 300": {Code: 137, Signal: "SIGKILL", Stopped: true},
	} {
		r, w, _ := os.Pipe()
		process, err := box.startPortable(Command{Args: []string{"-c", script}, Stdout: w, Stderr: w})
		if w.Close(); err != nil {
			t.Fatal(err)
		}
		_, _ = r.Read(make([]byte, 1))
		ctx, cancel := context.WithCancel(t.Context())
		if want.Stopped {
			cancel()
		}
		got, err := process.Wait(ctx, 10*time.Millisecond)
		_, _ = r.Read(make([]byte, 1)) // returns only when sleep is gone too
		if cancel(); !reflect.DeepEqual(got, want) || err != nil {
			t.Errorf("%s: %+v, %v", script, got, err)
		}
	}
}
