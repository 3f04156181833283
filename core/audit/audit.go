// Package audit writes one JSON line for each call or refusal.
package audit

import (
	"bytes"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Log appends to a file, which is opened for each call so that it can be rotated. A nil Log
// records nothing.
type Log struct {
	path   string
	server hclog.Logger

	mutex sync.Mutex
	// unwritten holds what a failed write left over. No call runs until it is in the file.
	unwritten bytes.Buffer
	lines     hclog.Logger
}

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

// Open checks that the file can be written. With an empty path it returns a nil Log.
func Open(path string, server hclog.Logger) (*Log, error) {
	if path == "" {
		return nil, nil
	}
	path, err := sandbox.Absolute(path)
	if err != nil {
		return nil, err
	}
	l := &Log{path: path, server: server}
	l.lines = hclog.New(&hclog.LoggerOptions{Output: &l.unwritten, JSONFormat: true, JSONEscapeDisabled: true})
	return l, l.Ready(0)
}

// Path is the file, or "" for a nil Log.
func (l *Log) Path() string {
	if l == nil {
		return ""
	}
	return l.path
}

// Ready returns an error unless an entry with an argv of about size bytes can be written.
func (l *Log) Ready(size int) error {
	if l == nil {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	const rest = 16 << 10
	if err := l.flush(int64(size) + rest); err != nil {
		return fmt.Errorf("the audit log cannot be written: %w", err)
	}
	return nil
}

// Record writes an entry.
func (l *Log) Record(entry Entry) {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	const mostUnwritten = 16 << 20
	if entry.Outcome == Refused && l.unwritten.Len() > mostUnwritten {
		return
	}
	fields := []any{"tool", entry.Tool, "argv", entry.Argv, "policy", entry.Policy, "outcome", entry.Outcome,
		"durationMs", entry.Duration.Milliseconds(),
		"stdinBytes", entry.StdinBytes, "stdoutBytes", entry.StdoutBytes, "stderrBytes", entry.StderrBytes}
	if entry.Outcome != Refused {
		fields = append(fields, "exitCode", entry.ExitCode)
	}
	if entry.Reason != "" {
		fields = append(fields, "reason", entry.Reason)
	}
	l.lines.Info("call", fields...)
	if err := l.flush(0); err != nil && entry.Outcome != Refused {
		l.server.Error("the audit log cannot be written, so calls are refused until it can", "error", err)
	}
}

func (l *Log) flush(reserved int64) error {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	written, err := file.Write(l.unwritten.Bytes()) // a full device refuses even nothing
	if l.unwritten.Next(written); err != nil || reserved == 0 {
		return err
	}
	return reserve(file, reserved)
}
