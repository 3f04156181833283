// Package spool keeps the whole output of calls whose results were cut.
package spool

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// Limits on what is kept.
const (
	MaxCall    = 64 << 20
	maxTotal   = 256 << 20
	maxOutputs = 256
	// keptShare is the room that calls which are still running cannot take from those that have ended.
	keptShare = 64 << 20
)

const idLength = 16

// blockSize is what is gathered before a write. Programs print a few KB at a time, and a file takes
// those at a third of the speed.
const blockSize = 256 << 10

// Spool holds outputs in files that have no name, so that nothing else can open them and they go
// with the process, however it ends. The zero Spool is ready.
//
// When it is full, the oldest kept output goes. Once those are down to their share, the longest of the outputs
// that are being written loses its end instead.
type Spool struct {
	// Shared, if set, gets a copy of each kept output, and is asked for those that are not here.
	Shared Shared

	// mutex also guards the outputs that are being written, since one can cut another.
	mutex   sync.Mutex
	kept    []*Output // oldest first
	writing []*Output
	total   int64
}

// Output is both streams of one call. It takes no room until it is written to.
type Output struct {
	Stdout, Stderr Stream

	spool    *Spool
	user, id string
}

// Stream keeps the start of what is written to it.
type Stream struct {
	output  *Output
	file    *os.File
	pending []byte
	kept    int64
	// full is set once a byte is lost, so that what is kept has no gap. err is the file's fault, if it was that.
	full bool
	err  error
	// Total is how much the program wrote.
	Total int64
}

// NewOutput starts an output, which only that user can find.
func (s *Spool) NewOutput(user string) *Output {
	o := &Output{spool: s, user: user}
	o.Stdout.output = o
	o.Stderr.output = o
	return o
}

func (s *Stream) size() int64 { return s.kept + int64(len(s.pending)) }

func (o *Output) size() int64 { return o.Stdout.size() + o.Stderr.size() }

// Write never fails: what does not fit is only counted.
func (s *Stream) Write(data []byte) (int, error) {
	spool := s.output.spool
	spool.mutex.Lock()
	defer spool.mutex.Unlock()
	s.Total += int64(len(data))
	if s.full {
		return len(data), nil
	}
	if !slices.Contains(spool.writing, s.output) {
		spool.writing = append(spool.writing, s.output)
	}
	room := spool.makeRoom(s.output, min(int64(len(data)), MaxCall-s.output.size()))
	spool.total += room
	s.pending = append(s.pending, data[:room]...)
	s.full = room < int64(len(data))
	if len(s.pending) >= blockSize {
		s.flush()
	}
	return len(data), nil
}

// makeRoom returns how much of the wanted room there is for an output to grow by.
func (s *Spool) makeRoom(growing *Output, wanted int64) int64 {
	for s.total+wanted > maxTotal {
		if sizeOf(s.kept) > keptShare {
			s.dropOldest()
			continue
		}
		longest := slices.MaxFunc(s.writing, func(a, b *Output) int { return cmp.Compare(a.size(), b.size()) })
		if longest.size() <= growing.size()+wanted {
			break
		}
		longest.cut(s.total + wanted - maxTotal)
	}
	return min(wanted, maxTotal-s.total)
}

func sizeOf(outputs []*Output) (size int64) {
	for _, o := range outputs {
		size += o.size()
	}
	return size
}

// cut takes up to that many bytes from the end of the longer stream.
func (o *Output) cut(bytes int64) {
	stream := &o.Stdout
	if o.Stderr.size() > stream.size() {
		stream = &o.Stderr
	}
	stream.flush()
	bytes = min(bytes, stream.kept)
	stream.kept -= bytes
	stream.full = true
	o.spool.total -= bytes
	_ = stream.file.Truncate(stream.kept) // nothing past kept is ever read
}

func (s *Stream) flush() {
	if len(s.pending) == 0 {
		return
	}
	if s.file == nil {
		s.file, s.err = createNameless()
	}
	written := 0
	if s.err == nil {
		written, s.err = s.file.Write(s.pending)
	}
	s.kept += int64(written)
	s.output.spool.total -= int64(len(s.pending) - written)
	s.full = s.full || s.err != nil
	s.pending = s.pending[:0]
}

func createNameless() (*os.File, error) {
	file, err := os.CreateTemp("", "cli2mcp-output-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // Windows refuses while it is open, and it is tried again on closing
	return file, nil
}

// dropOldest takes from the user who has the most of the room, in outputs or in bytes.
func (s *Spool) dropOldest() {
	held := map[string]int64{}
	for _, o := range s.kept {
		held[o.user] += max(o.size(), maxTotal/maxOutputs)
	}
	oldest := 0
	for i, o := range s.kept {
		if held[o.user] > held[s.kept[oldest].user] {
			oldest = i
		}
	}
	s.kept[oldest].discard()
	s.kept = slices.Delete(s.kept, oldest, oldest+1)
}

func (o *Output) discard() {
	o.spool.total -= o.size()
	for _, file := range []*os.File{o.Stdout.file, o.Stderr.file} {
		if file == nil {
			continue
		}
		_ = file.Close()
		if runtime.GOOS == "windows" {
			_ = os.Remove(file.Name())
		}
	}
}

// Keep ends the writing, and returns the output's id. It fails if nothing could be kept.
func (o *Output) Keep() (id string, err error) {
	id = strings.ToLower(rand.Text()[:idLength])
	if err := o.keepAs(id); err != nil {
		return "", err
	}
	o.share()
	return id, nil
}

func (o *Output) keepAs(id string) error {
	s := o.spool
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.writing = slices.DeleteFunc(s.writing, func(other *Output) bool { return other == o })
	for _, stream := range o.streams() {
		stream.flush()
		stream.pending = nil
	}
	if o.size() == 0 {
		o.discard()
		return cmp.Or(o.Stdout.err, o.Stderr.err, errors.New("there is no room"))
	}
	if len(s.kept) == maxOutputs {
		s.dropOldest()
	}
	o.id = id
	s.kept = append(s.kept, o)
	return nil
}

// Sizes returns how many bytes a kept output holds, and how many the program wrote.
func (o *Output) Sizes() (kept, written int64) { return o.size(), o.Stdout.Total + o.Stderr.Total }

// Close drops every kept output.
func (s *Spool) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for len(s.kept) > 0 {
		s.dropOldest()
	}
}

// Reader reads what was kept. It fails if the output is dropped meanwhile.
func (s *Stream) Reader() *io.SectionReader { return io.NewSectionReader(s.file, 0, s.kept) }
