//go:build linux

package task

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// follow reads a task to its end through a cursor, and cancels it after some events.
func follow(t *testing.T, started *Task, cancelAfter int64) {
	var text strings.Builder
	for cursor := int64(0); ; {
		if cursor >= cancelAfter {
			started.Cancel()
		}
		started.Wait(t.Context(), cursor)
		progress := started.Progress(cursor)
		for _, encoded := range progress.Events {
			var entry struct {
				Seq   int64
				Event Delta
			}
			cursor++
			err := json.Unmarshal(encoded, &entry)
			if err != nil || entry.Seq != cursor {
				t.Errorf("event %d is %s", cursor, encoded)
			}
			text.WriteString(entry.Event.Delta)
		}
		if s := progress.Snapshot; s.Status.Ended() {
			const whole = "1\n2\n3\né\n"
			if cursor != s.Counters.Events || text.String() != s.Text || !strings.HasPrefix(whole, s.Text) ||
				s.Status != Cancelled && s.Text != whole {
				t.Errorf("read %q in %d events of %+v", text.String(), cursor, s)
			}
			return
		}
	}
}

func TestRandomCancelsLoseNoEventAndLeaveNoProcess(t *testing.T) {
	defer goleak.VerifyNone(t)
	confined, err := box.New(box.Config{Program: "sh"})
	if err != nil {
		t.Fatal(err)
	}
	entry := &call.Entry{Box: confined, MaxStdout: 1000, MaxStderr: 1000, Stderr: call.DropStderr}
	checked, err := call.Check(call.Plan{Entry: entry, Args: []string{"-c", "echo 1; /bin/echo 2; echo 3; /bin/echo é"}})
	if err != nil {
		t.Fatal(err)
	}
	group := Group{Registry: &Registry{Slots: 16}, Follower: Streams{}, Timeout: time.Minute, TextLimit: 1000}
	random := rand.New(rand.NewPCG(1, 2))
	var readers sync.WaitGroup
	for range 1000 {
		started, err := group.Start(checked, 0, Order{})
		if err != nil {
			t.Fatal(err)
		}
		cancelAfter := random.Int64N(8)
		readers.Go(func() { follow(t, started, cancelAfter) })
	}
	readers.Wait()
	group.Registry.Close()
	for deadline := time.Now().Add(10 * time.Second); children() != ""; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("processes are left:", children())
		}
	}
}

func children() (pids string) {
	files, _ := filepath.Glob("/proc/self/task/*/children")
	for _, file := range files {
		list, _ := os.ReadFile(file)
		pids += string(list)
	}
	return pids
}

type largeDetails struct{ Details }

func (largeDetails) View(s Snapshot) any { return s.ID }

func (largeDetails) Size() int { return 200 << 10 }

func TestLongTaskOutlastsThoseThatEndedBeforeIt(t *testing.T) {
	for name, fill := range map[string]func(*Task){
		"events": func(short *Task) { short.Emit("event", maxEventBytes/2, nil) },
		"details": func(short *Task) {
			short.Update(func(s *Snapshot) { s.Details = largeDetails{} })
		},
	} {
		registry := &Registry{Slots: 2}
		release := make(chan struct{})
		submit := func(work func(*Task)) *Task {
			started, err := registry.Start(Spec{Run: func(_ context.Context, t *Task) call.Result {
				work(t)
				return call.Result{}
			}}, Order{})
			if err != nil {
				t.Fatal(err)
			}
			return started
		}
		long := submit(func(long *Task) {
			<-release
			long.Emit("last", maxEventBytes/2, nil)
		})
		first := submit(fill)
		<-first.gone
		for range 100 {
			<-submit(fill).gone
		}
		close(release)
		<-long.gone
		kept := func(ended *Task) bool {
			_, err := registry.find(Key{ID: ended.id})
			return err == nil && ended.Progress(0).Missed == 0
		}
		if !kept(long) || kept(first) {
			t.Errorf("%s: kept the last to end: %v; the first: %v", name, kept(long), kept(first))
		}
	}
}

func TestCharactersAreNeverSplit(t *testing.T) {
	var pieces []string
	c := &characters{emit: func(data []byte) { pieces = append(pieces, string(data)) }}
	for _, b := range []byte("a€\xe2") {
		_, _ = c.Write([]byte{b})
	}
	c.flush()
	if fmt.Sprintf("%q", pieces) != `["a" "€" "\xe2"]` {
		t.Errorf("%q", pieces)
	}
}

func TestABusyUserLosesOnlyTheirOwnEndedTasks(t *testing.T) {
	r := &Registry{Slots: 1}
	defer r.Close()
	finish := func(user string) Key {
		run := func(context.Context, *Task) call.Result { return call.Result{} }
		started, err := r.Start(Spec{Owner: Scope{User: user}, Run: run}, Order{})
		if err != nil {
			t.Fatal(err)
		}
		<-started.Gone()
		return Key{Scope: Scope{User: user}, ID: started.id}
	}
	quiet := finish("quiet")
	first := finish("busy")
	for range maxEnded {
		finish("busy")
	}
	if _, err := r.find(quiet); err != nil {
		t.Error(err)
	}
	if _, err := r.find(first); err == nil {
		t.Error("nothing was dropped")
	}
}
