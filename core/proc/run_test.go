//go:build unix

package proc

import (
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

func TestRunLeavesNoGoroutine(t *testing.T) {
	defer goleak.VerifyNone(t)
	confined, err := box.New(box.Config{Program: "sh", Rules: []sandbox.Rule{{Kind: sandbox.Off}}})
	if err != nil {
		t.Fatal(err)
	}
	for script, wantTimeout := range map[string]bool{"exit 0": false, "sleep 300 &": false, "sleep 300": true} {
		timeout := time.Minute
		if wantTimeout {
			timeout = 50 * time.Millisecond
		}
		unread := strings.NewReader(strings.Repeat("x", 1<<20))
		job := Job{
			Args: []string{"-c", script}, Timeout: timeout,
			Stdin: unread, Stdout: NewCapture(10), Stderr: NewCapture(10),
		}
		if outcome, err := Run(t.Context(), confined, job); err != nil || outcome.TimedOut != wantTimeout {
			t.Errorf("%s: %+v, %v", script, outcome, err)
		}
	}
}
