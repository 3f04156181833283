package undo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/changes"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// An agent's undo is itself a call: this program, in the entry's sandbox, with the log on its standard
// input. So it can do nothing that the gate would refuse a call, however the files have been arranged.

const replayArg = "--replay-undo-log"

// ReplayIfAsked comes first in the main function of a program that calls ForEntry. If the process
// was started to undo a call, it does that and exits.
func ReplayIfAsked() {
	if len(os.Args) != 2 || os.Args[1] != replayArg {
		return
	}
	if err := restore(os.Stdin); err != nil {
		dir, _ := os.Getwd()
		fmt.Fprintln(os.Stderr, explain(err, dir))
		os.Exit(1)
	}
	os.Exit(0)
}

// Entry records and undoes the calls of one entry.
type Entry struct {
	store *Store
	owner string
	// replayer is the entry's sandbox around this program.
	replayer *box.Box
}

// ForEntry fails if the entry's writes do not pass the gate. An entry stays the same one, over
// restarts too, while its name, its program and its rules do.
func ForEntry(storeDir, name string, confined *box.Box) (*Entry, error) {
	if err := checkGated(confined); err != nil {
		return nil, err
	}
	if err := confined.CheckLinks(storeDir); err != nil {
		return nil, err
	}
	store, err := Open(storeDir)
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	unlimited := *confined
	unlimited.Limits = sandbox.Limits{}
	unlimited.Explain = false
	replayer, err := unlimited.Running(self)
	if err != nil {
		return nil, err
	}
	facts := fmt.Appendf(nil, "%q", []string{name, confined.Path, confined.Policy.Dir, confined.Policy.Flags()})
	return &Entry{store: store, owner: fmt.Sprintf("%x", sha256.Sum256(facts)), replayer: replayer}, nil
}

func checkGated(confined *box.Box) error {
	switch policy := confined.Policy; {
	case confined.Gated:
		return nil
	case policy.Off:
		return errors.New("with --sandbox off, no write is seen")
	case policy.Has(sandbox.ReadWrite):
		return errors.New("writes cannot pass the gate on this machine; `cli2mcp doctor` says why")
	case policy.Has(sandbox.Raw):
		return errors.New("writes in a raw: grant are not seen; grant rw: instead")
	}
	return errors.New("calls can write nothing; add a rule such as --sandbox rw:DIR")
}

// Begin returns the journal of a call that is about to start. End must follow.
func (e *Entry) Begin(argv []string, policy sandbox.Policy, auditLog string) *Journal {
	return e.store.begin(Call{Owner: e.owner, Command: commandLine(argv), AuditLog: auditLog}, policy)
}

// Outcome is what an undo did.
type Outcome struct {
	Changed changes.List
	// Warning says what was not put back.
	Warning string
	Denials []sandbox.Denial
}

// Undo undoes one of the entry's calls. If the gate refuses a step, those before it are taken back.
func (e *Entry) Undo(id string) (Outcome, error) {
	claim, err := e.store.Claim(id, e.owner)
	if err != nil {
		return Outcome{}, err
	}
	defer claim.Close()
	if err := claim.checkOverlaps(false); err != nil {
		return Outcome{}, err
	}
	journal := e.Begin([]string{"cli2mcp", "undo", id}, e.replayer.Policy, claim.AuditLog)
	tracker := &changes.Tracker{Next: journal}
	denials, err := e.replay(id, tracker)
	changed := tracker.List(e.replayer.Policy)
	if err == nil {
		journal.discard()
		return Outcome{Changed: changed, Warning: claim.Warning()}, claim.markUndone()
	}
	if !e.takeBack(journal.End(changed)) {
		err = fmt.Errorf("%w; it stopped part of the way, having %s", err, changed)
		return Outcome{Changed: changed, Denials: denials}, err
	}
	return Outcome{Denials: denials}, err
}

func (e *Entry) takeBack(attempt Kept) bool {
	if attempt.Warning != "" || attempt.ID == "" {
		return attempt.Warning == ""
	}
	if _, err := e.replay(attempt.ID, nil); err != nil {
		return false
	}
	e.store.delete(attempt.ID)
	return true
}

// replay is not cancelled, since half an undo helps nobody.
func (e *Entry) replay(id string, witness sandbox.Witness) ([]sandbox.Denial, error) {
	log, err := os.Open(e.store.logPath(id))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	command := sandbox.Command{
		Args: []string{replayArg}, Stdin: log, Stdout: writer, Stderr: writer, Witness: witness,
	}
	process, err := e.replayer.Start(command)
	writer.Close()
	if err != nil {
		return nil, err
	}
	complaint := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(reader)
		complaint <- text
	}()
	exit, err := process.Wait(context.Background(), 0)
	if err != nil {
		return nil, err
	}
	// The gate may refuse a file's content after the program has closed it, and then tells it nothing.
	for _, denial := range exit.Denials {
		if denial.Access == sandbox.Write {
			target := names([]string{denial.Target}, e.replayer.Policy.Dir)
			const refusal = "the sandbox refuses to put back %s (%s). A person can run: cli2mcp undo %s"
			return exit.Denials, fmt.Errorf(refusal, target, cmp.Or(denial.Reason, "no rule grants it"), id)
		}
	}
	if exit.Code == 0 {
		return nil, nil
	}
	cause := strings.TrimSpace(string(<-complaint))
	return nil, fmt.Errorf("%.4000s", cmp.Or(cause, "it was killed by "+exit.Signal))
}
