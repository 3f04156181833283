//go:build linux

package changes

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

func TestNetEffectThroughTheGate(t *testing.T) {
	for script, want := range map[string]string{
		"echo x >new; echo x >a; rm b":             "created new; modified a; deleted b",
		"echo x >t; mv t a; : >lock; rm lock":      "modified a",
		": >>a; chmod 600 b; chmod 644 b; rmdir d": "",
		"mv a t; mv t a; mv d t; mv t d":           "",
		"cp -p a t; echo z >a; touch -r t a; rm t": "modified a",
		"chmod +x a":                                       "modified a",
		"mv d e":                                           "created e; deleted d",
		"mv d e; echo x >e/f; mv e d":                      "modified d",
		"rm -r d":                                          "deleted d",
		"mkdir -p x/y; touch x/y/z x/w":                    "created x",
		"mkdir x; touch x/y; mv x/y y; rmdir x":            "created y",
		"touch d/1 d/2":                                    "created d/1, d/2",
		"cd d; touch $(seq 11)":                            "modified d",
		"touch .git/index":                                 "modified .git",
		"touch .git/index.lock; rm .git/index.lock":        "",
		`touch "$(printf 'x\ny')" 'p, q'`:                  `created "p, q", "x\ny"`,
		"cd d; touch $(printf '%0250d' 0)/$(seq -s '' 50)": fmt.Sprintf("modified d/%0250d", 0),
	} {
		t.Run(script, func(t *testing.T) {
			dir := t.TempDir()
			setup := exec.Command("sh", "-ec",
				"umask 22; mkdir -p .git d/$(printf '%0250d' 0); echo a >a; echo b >b; echo f >d/f")
			setup.Dir = dir
			if err := setup.Run(); err != nil {
				t.Fatal(err)
			}
			shell, err := box.New(box.Config{Program: "sh", Dir: dir})
			if err != nil {
				t.Fatal(err)
			}
			null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
			if err != nil {
				t.Fatal(err)
			}
			defer null.Close()
			tracker := &Tracker{}
			process, err := shell.Start(sandbox.Command{
				Args: []string{"-c", script}, Stdout: null, Stderr: null, Witness: tracker,
			})
			if err != nil {
				t.Fatal(err)
			}
			if _, err := process.Wait(context.Background(), time.Second); err != nil {
				t.Fatal(err)
			}
			if got := tracker.List(shell.Policy).String(); got != want {
				t.Errorf("got %s\nwant %s", got, want)
			}
		})
	}
}

func TestManyChangesStayBounded(t *testing.T) {
	policy := sandbox.Policy{Dir: "/p", Rules: []sandbox.Rule{{Kind: sandbox.ReadWrite, Path: "/p"}}}
	tracker := &Tracker{}
	create := func(format string, args ...any) {
		change := sandbox.Change{Kind: sandbox.Create, Path: fmt.Sprintf(format, args...)}
		_ = tracker.Observe(change, func() error { return nil })
		if tracker.root.weight > maxNames+10 {
			t.Fatalf("%d names are remembered", tracker.root.weight)
		}
	}
	create("/p/\xff")
	for i := range 300_000 {
		create("/p/out/%d/%d", i%1000, i)
	}
	if got := fmt.Sprint([]Line(tracker.List(policy))); got != `[{out modified} {"\xff" created}]` {
		t.Errorf("got %s", got)
	}
	for i := range 100 {
		create("/p/%d", i)
	}
	if list := tracker.List(policy); len(list) != maxLines || list[maxLines-1] != (Line{".", Modified}) {
		t.Errorf("got %s", list)
	}
}
