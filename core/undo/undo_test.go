//go:build linux

package undo

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestPutsBackExactly(t *testing.T) {
	for _, script := range []string{
		"echo more >>a; : >long; echo new >new",
		"rm -rf ./*",
		"rm a",
		"echo more >>a; rm a",
		"ln d/f other; echo more >>other; rm other",
		"ln d/f other; rm d/f; echo more >>other",
		"mv d x; echo more >>x/f; mkdir d; mv x/e d/f; mv b d/e",
		"mv d/e e; mv d e/d",
		"mv a t; mv b a; mv t b",
		"sed -i s/f/changed/ d/f; ln -sfn /etc link",
		"rm -r d; ln -s /tmp d",
		"mkdir -p x/y; echo z >x/y/z; echo more >>d/e/g; chmod 0 x/y/z x/y x d/e/g d/e d",
		"chmod u+w b; echo more >>b; chmod 0 b; chmod 500 .",
		"chmod 0 b; rm -f b",
		`echo x >"$(printf 'odd\n\377')"`,
	} {
		t.Run(script, func(t *testing.T) {
			p := newProject(t)
			before := p.snapshot()
			for _, undo := range []func(string) error{p.undoAsAgent, p.undoAsPerson} {
				p.must(undo(p.call(script).ID))
				p.expect(before)
			}
		})
	}
}

func TestRandomCallsAreUndoneNewestFirst(t *testing.T) {
	names := []string{"a", "b", "d", "d/e", "d/f", "d/e/g", "d/twin", "empty", "empty/x", "x", "x/e", "x/f", "link"}
	commands := []string{
		"echo more >>A", "echo over >A", "rm -f A", "rm -rf A", "mkdir A", "mv -fT A B", "mv -fT A B", "ln -PT A B",
		"ln -sT A B", "chmod 500 A", "chmod 0 A", "chmod 755 A",
	}
	for seed := range uint64(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			pick := func(from []string) string { return from[random.IntN(len(from))] }
			p := newProject(t)
			var ids, trees []string
			for range 3 {
				script := "echo >>count; "
				for range 15 {
					script += strings.NewReplacer("A", pick(names), "B", pick(names)).Replace(pick(commands)) + "; "
				}
				t.Log(script)
				trees = append(trees, p.snapshot())
				ids = append(ids, p.call(script+"true").ID)
			}
			for i, id := range slices.Backward(ids) {
				p.must(p.undoAsAgent(id))
				p.expect(trees[i])
			}
		})
	}
}

func TestNeverOverwritesALaterChange(t *testing.T) {
	for _, c := range []struct{ call, later, names string }{
		{"echo 1 >a; rm long", "echo 2 >a", "a"},
		{"echo 1 >d/f", "cp -p d/f t; echo 2 >d/f; touch -r t d/f", "d/f"},
		{"echo 1 >a", "chmod 600 a", "a"},
		{"rm long", "echo mine >long", "long"},
		{"mkdir x", "echo mine >x/y", "x/y"},
		{"mv d x", "mkdir d", "d"},
		{"rm d/e/g", "rmdir d/e; ln -s ../empty d/e", "d/e"},
		{"ln -s a new", "ln -sf b new", "new"},
	} {
		t.Run(c.later, func(t *testing.T) {
			p := newProject(t)
			id := p.call(c.call).ID
			p.outside(c.later)
			p.expectRefusal(id, "later changes to "+c.names)
		})
	}
}

func TestAgentCannotPutBackWhatTheGateRefuses(t *testing.T) {
	const repository = "mkdir r/objects r/refs; echo 'ref: refs/heads/x' >r/HEAD"
	for name, calls := range map[string][3]string{
		"a hook":   {"mkdir -p r/hooks; echo x >r/hooks/pre-commit", "rm a r/hooks/pre-commit", repository},
		"a config": {"mkdir r; printf '[core]\npager=x\n' >r/config", "rm a r/config", repository},
		"a HEAD":   {"mkdir r; " + repository, "rm a r/HEAD", "mkdir r/hooks; echo x >r/hooks/pre-commit"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.call(calls[0])
			p.must(p.undoAsAgent(p.call(calls[1]).ID))
			id := p.call(calls[1]).ID
			p.call(calls[2])
			p.expectRefusal(id, "the sandbox refuses to put back r/")
			p.must(p.undoAsPerson(id))
		})
	}
}

func TestOverlappingCallsKeepEachOthersWork(t *testing.T) {
	p := newProject(t)
	long := p.begin()
	p.runIn(long, "echo long >>a")
	apart := p.call("echo apart >>d/f")
	p.call("echo short >>a")
	p.expectRefusal(long.call.ID, "still running")
	p.expectRefusal(long.End(nil).ID, "ran at the same time, and also changed a")
	p.must(p.undoAsAgent(apart.ID))
}

func TestAnOverlapDoesNotNameAnotherOwnersCall(t *testing.T) {
	p := newProject(t)
	own := p.begin()
	p.runIn(own, "echo own >>a")
	other := p.begin()
	other.call.Owner = "another"
	p.runIn(other, "echo other >>a")
	otherID := other.End(nil).ID
	id := own.End(nil).ID
	p.expectRefusal(id, "another call ran at the same time")
	if err := p.undoAsPerson(id); err == nil || !strings.Contains(err.Error(), otherID) {
		t.Error(err)
	}
}

func TestCallThatWasCutShort(t *testing.T) {
	p := newProject(t)
	before := p.snapshot()
	journal := p.begin()
	p.runIn(journal, "echo more >>a; rm -r d; mkdir x; echo y >x/y")
	journal.write(&step{head: head{Action: removed}, Path: filepath.Join(p.dir, "long")}) // it never happened
	journal.close()
	time.Sleep(4 * heartbeat)
	p.outside("cp -p x/y " + p.entry.store.dir + "; echo later >x/y")
	p.expectRefusal(journal.call.ID, "later changes to x/y")
	p.outside("cp -p " + p.entry.store.dir + "/y x/y")
	p.must(p.undoAsAgent(journal.call.ID))
	p.expect(before)
}

func TestLimits(t *testing.T) {
	p := newProject(t)
	store := p.entry.store
	store.limits.file = 100
	if kept := p.call(": >>long"); kept != (Kept{}) {
		t.Errorf("nothing changed, but got %+v", kept)
	}
	kept := p.call("echo short >t; mv t long; rm d/f")
	if !strings.HasSuffix(kept.Warning, "cannot put back: long.") {
		t.Errorf("got %+v", kept)
	}
	p.must(p.undoAsAgent(kept.ID))
	p.outside("grep short long; grep f d/f")

	store.limits.steps = 20
	if kept := p.call("touch $(seq 30)"); kept.ID != "" || !strings.Contains(kept.Warning, "too many changes") {
		t.Errorf("got %+v", kept)
	}
	p.outside("test -e 30")

	old := p.call("rm 1")
	recent := p.call("rm 2")
	p.must(os.Chtimes(store.logPath(old.ID), time.Time{}, time.Now().Add(-store.limits.age-time.Hour)))
	store.prune()
	p.expectRefusal(old.ID, "expired")
	_, err := store.Find(recent.ID)
	p.must(err)
	store.limits.store = 1
	store.prune()
	p.expectRefusal(recent.ID, "expired")
}
