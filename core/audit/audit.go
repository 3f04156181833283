// Package audit keeps the record of calls: a JSON line before a program starts, and one when a
// call ends or is refused.
package audit

import (
	"fmt"
	"sync"

	"github.com/google/uuid"
	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// maxBacklog is the size of the unwritten lines past which a refusal is only counted. The closing
// lines of calls that started are always kept; no more calls start until they are written.
const maxBacklog = 1 << 20

// Log appends to a file or a pipe, and never waits long for either. A nil Log records nothing.
type Log struct {
	path   string
	server hclog.Logger

	mutex sync.Mutex
	sink  sink
	// owed is the room that the closing lines of the calls in flight need.
	owed        int64
	backlog     [][]byte
	backlogSize int
	dropped     int
}

// sink is where lines go.
type sink interface {
	// append adds a line, unless it can tell that fewer than spare bytes would be left after it.
	// After an error the line counts as not written.
	append(line []byte, spare int64) error
}

// Open fixes where the path leads, and checks that it can be written. It creates and writes nothing
// through a link, so the caller may still reject the path. With an empty path it returns a nil Log.
func Open(path string, server hclog.Logger) (*Log, error) {
	if path == "" {
		return nil, nil
	}
	path, err := paths.Absolute(path)
	if err != nil {
		return nil, err
	}
	sink, err := openSink(path)
	if err != nil {
		return nil, unwritable(err)
	}
	return &Log{path: path, server: server, sink: sink}, nil
}

func unwritable(cause error) error { return fmt.Errorf("the audit log cannot be written: %w", cause) }

// Path is the file as the user spelled it, made absolute, or "" for a nil Log.
func (l *Log) Path() string {
	if l == nil {
		return ""
	}
	return l.path
}

// Call is a call whose start is in the log. A nil Call records nothing.
type Call struct {
	log  *Log
	id   string
	room int64
}

// Begin records that a program is about to start, and sets room aside for the closing line. After
// an error the program must not start, and the refusal is already recorded.
func (l *Log) Begin(entry Entry) (*Call, error) {
	if l == nil {
		return nil, nil
	}
	call := &Call{log: l, id: uuid.NewString()}
	line, err := startLine(call.id, entry)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if err == nil {
		call.room = int64(len(line)) + closingExtra
		err = l.write(line, l.owed+call.room)
	}
	if err != nil {
		err = unwritable(err)
		entry.Outcome = Refused
		entry.Reason = err.Error()
		l.writeOrKeep(callLine(call.id, entry.abridged()))
		return nil, err
	}
	l.owed += call.room
	return call, nil
}

// End writes the closing line. It is called once.
func (c *Call) End(entry Entry) {
	if c == nil {
		return
	}
	line := callLine(c.id, entry)
	l := c.log
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.owed -= c.room
	// It goes ahead of the backlog, which has no claim on its room.
	if err := l.sink.append(line, 0); err != nil {
		l.keep(line)
		l.server.Error("the audit log cannot be written, so calls are refused until it can", "error", err)
	}
}

// Record writes the only line of a call for which nothing was started.
func (l *Log) Record(entry Entry) {
	if l == nil {
		return
	}
	line := callLine(uuid.NewString(), entry.abridged())
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.writeOrKeep(line)
}

func (l *Log) writeOrKeep(line []byte) {
	if l.write(line, l.owed) == nil {
		return
	}
	if l.backlogSize+len(line) > maxBacklog {
		l.dropped++
		return
	}
	l.keep(line)
}

func (l *Log) keep(line []byte) {
	l.backlog = append(l.backlog, line)
	l.backlogSize += len(line)
}

// write appends the backlog, and then a line.
func (l *Log) write(line []byte, spare int64) error {
	for len(l.backlog) > 0 {
		if err := l.sink.append(l.backlog[0], l.owed); err != nil {
			return err
		}
		l.backlogSize -= len(l.backlog[0])
		l.backlog[0] = nil
		l.backlog = l.backlog[1:]
	}
	if l.dropped > 0 {
		if err := l.sink.append(encode("dropped", "refusals", l.dropped), l.owed); err != nil {
			return err
		}
		l.dropped = 0
	}
	return l.sink.append(line, spare)
}
