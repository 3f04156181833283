// Package spool keeps the whole output of calls whose results were cut.
package spool

import (
	"crypto/rand"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// Limits on what is kept. Past those for the whole spool, the oldest output goes.
const (
	MaxCall    = 64 << 20
	maxTotal   = 256 << 20
	maxOutputs = 256
)

// blockSize is what is gathered before a write. Programs print a few KB at a time, and a file takes
// those at a third of the speed.
const blockSize = 256 << 10

// Spool holds outputs in files that have no name, so that nothing else can open them and they go
// with the process, however it ends. The zero Spool is ready.
type Spool struct {
	mutex   sync.Mutex
	outputs []*Output // oldest first
	total   int64
}

// Output is both streams of one call. It takes no room until it is written to.
type Output struct {
	Stdout, Stderr Stream

	spool *Spool
	id    string
	size  int64
}

// Stream keeps the start of what is written to it.
type Stream struct {
	output  *Output
	file    *os.File
	pending []byte
	kept    int64
	full    bool
	// Total is how much the program wrote.
	Total int64
}

// NewOutput starts an output.
func (s *Spool) NewOutput() *Output {
	o := &Output{spool: s}
	o.Stdout.output, o.Stderr.output = o, o
	return o
}

// Write never fails: what does not fit is only counted.
func (s *Stream) Write(data []byte) (int, error) {
	s.Total += int64(len(data))
	if !s.full {
		room := s.output.reserve(int64(len(data)))
		s.pending, s.full = append(s.pending, data[:room]...), room < int64(len(data))
		if len(s.pending) >= blockSize {
			s.flush()
		}
	}
	return len(data), nil
}

func (s *Stream) flush() {
	if len(s.pending) == 0 {
		return
	}
	if s.file == nil {
		if s.file, _ = os.CreateTemp("", "cli2mcp-output-"); s.file != nil {
			_ = os.Remove(s.file.Name()) // Windows refuses while it is open, and it is tried again on closing
		}
	}
	written, _ := s.file.Write(s.pending)
	s.kept, s.full, s.pending = s.kept+int64(written), s.full || written < len(s.pending), s.pending[:0]
}

func (o *Output) reserve(size int64) int64 {
	s := o.spool
	s.mutex.Lock()
	defer s.mutex.Unlock()
	size = min(size, MaxCall-o.size)
	for s.total+size > maxTotal && len(s.outputs) > 0 {
		s.dropOldest()
	}
	size = min(size, maxTotal-s.total)
	o.size, s.total = o.size+size, s.total+size
	return size
}

func (s *Spool) dropOldest() {
	s.outputs[0].discard()
	s.outputs = slices.Delete(s.outputs, 0, 1)
}

func (o *Output) discard() {
	o.spool.total -= o.size
	for _, file := range []*os.File{o.Stdout.file, o.Stderr.file} {
		if file != nil && file.Close() == nil && runtime.GOOS == "windows" {
			_ = os.Remove(file.Name())
		}
	}
}

// Keep ends the writing, and returns the output's id, or "" if nothing could be kept.
func (o *Output) Keep() string {
	for _, stream := range []*Stream{&o.Stdout, &o.Stderr} {
		stream.flush()
		stream.pending = nil
	}
	s := o.spool
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if o.Stdout.kept+o.Stderr.kept == 0 {
		o.discard()
		return ""
	}
	if len(s.outputs) == maxOutputs {
		s.dropOldest()
	}
	o.id, s.outputs = strings.ToLower(rand.Text()[:16]), append(s.outputs, o)
	return o.id
}

// Find returns a kept output, or nil.
func (s *Spool) Find(id string) *Output {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if i := slices.IndexFunc(s.outputs, func(o *Output) bool { return o.id == id }); i >= 0 {
		return s.outputs[i]
	}
	return nil
}

// Close drops every output.
func (s *Spool) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for len(s.outputs) > 0 {
		s.dropOldest()
	}
}

// Reader reads what was kept. It fails if the output is dropped meanwhile.
func (s *Stream) Reader() *io.SectionReader { return io.NewSectionReader(s.file, 0, s.kept) }
