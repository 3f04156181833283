package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
)

const (
	// maxStartLine is above the 2 MiB of arguments that Linux usually lets a program have.
	maxStartLine = 4 << 20
	// maxRefusedArgv is how much is kept of an argv that did not run.
	maxRefusedArgv = 32 << 10
	// maxText bounds a tool's name and a reason.
	maxText = 512
	// maxChanged bounds the changed paths of a line, as JSON.
	maxChanged = 4 << 10
	// closingExtra is the most that a closing line adds to its start line. JSON may spell a byte in six.
	closingExtra = 6*maxText + maxChanged + 512
)

var errLongLine = fmt.Errorf("the arguments exceed the %d MiB that a line holds; send long text in stdin",
	maxStartLine>>20)

// Entry is what is recorded of one call. It never holds stdin, output or a variable's value.
type Entry struct {
	Tool    string
	Argv    []string
	Policy  string
	Outcome Outcome
	// Reason says why a call was refused, or which limit it hit.
	Reason                               string
	ExitCode                             int
	Duration                             time.Duration
	StdinBytes, StdoutBytes, StderrBytes int64
	Changed                              []string
	UndoID                               string
	// These say who asked, where that is known.
	User, Address, Trace string
	// Denied is for the metrics, and is not written.
	Denied bool
	// Approval is the answer, where a person was to be asked.
	Approval string
	// Dir is set where the call chose its directory.
	Dir string
	// Line is the same for all stages of one command line, and Stage numbers them from 1.
	Line         string
	Stage        int
	Redirections []string

	argvCut bool
}

// Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	OK        Outcome = "ok"
	Failed    Outcome = "failed"
	TimedOut  Outcome = "timeout"
	Cancelled Outcome = "cancelled"
	Refused   Outcome = "refused"
)

// abridged returns the entry with no more than maxRefusedArgv of its argv.
func (e Entry) abridged() Entry {
	e.Argv, e.argvCut = cutArgv(e.Argv, maxRefusedArgv)
	return e
}

func cutArgv(argv []string, room int) (kept []string, wasCut bool) {
	for i, arg := range argv {
		if len(arg) > room {
			return append(argv[:i:i], cutText(arg, max(room, 0))), true
		}
		room -= len(arg) + len(`"",`)
	}
	return argv, false
}

func cutText(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "")
}

// startLine holds the whole argv, or fails: what ran is never abridged.
func startLine(id string, entry Entry) ([]byte, error) {
	if _, wasCut := cutArgv(entry.Argv, maxStartLine); wasCut {
		return nil, errLongLine
	}
	line := encode("start", entry.request(id)...)
	if len(line) > maxStartLine {
		return nil, errLongLine
	}
	return line, nil
}

func callLine(id string, entry Entry) []byte {
	fields := append(entry.request(id), "outcome", entry.Outcome, "durationMs", entry.Duration.Milliseconds(),
		"stdinBytes", entry.StdinBytes, "stdoutBytes", entry.StdoutBytes, "stderrBytes", entry.StderrBytes)
	if entry.Outcome != Refused {
		fields = append(fields, "exitCode", entry.ExitCode)
	}
	if entry.Reason != "" {
		fields = append(fields, "reason", cutText(entry.Reason, maxText))
	}
	fields = append(fields, entry.effects()...)
	if entry.argvCut {
		fields = append(fields, "argvCut", true)
	}
	return encode("call", fields...)
}

func (e Entry) effects() (fields []any) {
	kept := e.Changed
	for encoded, _ := json.Marshal(kept); len(encoded) > maxChanged; encoded, _ = json.Marshal(kept) {
		kept = kept[:len(kept)-1]
	}
	if len(kept) > 0 {
		fields = append(fields, "changed", kept)
	}
	if len(kept) < len(e.Changed) {
		fields = append(fields, "changedCut", true)
	}
	if e.UndoID != "" {
		fields = append(fields, "undoId", e.UndoID)
	}
	return fields
}

// request returns the fields that both lines of a call have.
func (e Entry) request(id string) []any {
	fields := []any{"id", id, "tool", cutText(e.Tool, maxText), "argv", e.Argv, "policy", e.Policy}
	for _, field := range [][2]string{
		{"user", e.User}, {"address", e.Address}, {"traceId", e.Trace}, {"approval", e.Approval}, {"cwd", e.Dir},
	} {
		if field[1] != "" {
			fields = append(fields, field[0], field[1])
		}
	}
	if e.Line != "" {
		fields = append(fields, "line", e.Line, "stage", e.Stage)
	}
	if len(e.Redirections) > 0 {
		fields = append(fields, "redirections", e.Redirections)
	}
	return fields
}

func encode(message string, fields ...any) []byte {
	var line bytes.Buffer
	hclog.New(&hclog.LoggerOptions{Output: &line, JSONFormat: true, JSONEscapeDisabled: true}).Info(message, fields...)
	return line.Bytes()
}
