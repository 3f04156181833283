package undo

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
)

// A log is a row of steps. Each is a head of fixed size, two paths, and perhaps a file's content.

// action is what a step says. The numbers are stored.
type action uint32

const (
	// granted names a gated grant. Its File is the version of the log.
	granted action = iota + 1
	// kept says which old file Path is, and what that was like. To has a link's target, or else the
	// extended attributes.
	kept
	// saved is followed by a file's old content, and lost stands in for content that was not saved.
	saved
	lost
	// created, removed, moved and exchanged are written before they happen, and cancelled after one that failed.
	created
	removed
	moved
	exchanged
	cancelled
	// spared says that the call left a file as it was, and left says what it left at Path.
	spared
	left
	// sealed ends the log of a call that has ended.
	sealed
)

// state is what something is like.
type state struct {
	Mode          fs.FileMode
	UID, GID      uint32
	Size, ModTime int64
	// Sum is a checksum of the content or of a link's target, if HasSum.
	Sum    uint32
	HasSum bool
	Exists bool
}

// identity tells one file from all others that exist at the same time.
type identity struct {
	Device, Inode uint64
}

// status is all that the system says about a name.
type status struct {
	state
	identity
	Links      uint64
	ChangeTime int64
}

type head struct {
	Action action
	// File numbers the old files, from 1.
	File             uint32
	Status           status
	PathSize, ToSize uint32
}

type step struct {
	head
	Path, To string
	// offset is where a saved step's content begins.
	offset int64
}

var headSize = int64(binary.Size(head{}))

// block is the unit in which file systems share content between files.
const block = 4096

// contentAt says where the content of a step that begins at start lies, and so where the next step begins.
func (s *step) contentAt(start int64) (offset, end int64) {
	offset = start + headSize + int64(s.PathSize) + int64(s.ToSize)
	if s.Action != saved {
		return offset, offset
	}
	if s.Status.Size >= 16*block {
		offset = (offset + block - 1) / block * block
	}
	return offset, offset + s.Status.Size
}

// logWriter appends to a log.
type logWriter struct {
	file *os.File
	size int64
}

// append writes the head last, so that a step which was cut short ends the log.
func (w *logWriter) append(s *step, content *os.File) error {
	s.PathSize = uint32(len(s.Path))
	s.ToSize = uint32(len(s.To))
	offset, end := s.contentAt(w.size)
	s.offset = offset
	if content != nil {
		if err := w.copyIn(content, offset, end); err != nil {
			return errors.Join(err, w.file.Truncate(w.size))
		}
	}
	encoded, _ := binary.Append(nil, binary.LittleEndian, &s.head)
	encoded = append(append(encoded, s.Path...), s.To...)
	if _, err := w.file.WriteAt(encoded, w.size); err != nil {
		return err
	}
	w.size = end
	return nil
}

func (w *logWriter) copyIn(content *os.File, offset, end int64) error {
	if _, err := w.file.Seek(offset, io.SeekStart); err != nil {
		return err
	}
	_, err := io.CopyN(w.file, content, end-offset)
	return err
}

// readLog calls visit with each whole step, and returns the size of them all.
func readLog(file *os.File, visit func(*step) error) (int64, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	reader := bufio.NewReader(io.NewSectionReader(file, 0, info.Size()))
	for start := int64(0); ; {
		s := &step{}
		if start+headSize > info.Size() {
			return start, nil
		}
		if err := binary.Read(reader, binary.LittleEndian, &s.head); err != nil {
			return start, err
		}
		offset, end := s.contentAt(start)
		if s.Action == 0 || end > info.Size() || end < offset {
			return start, nil
		}
		names := make([]byte, int64(s.PathSize)+int64(s.ToSize))
		if _, err := io.ReadFull(reader, names); err != nil {
			return start, err
		}
		s.Path = string(names[:s.PathSize])
		s.To = string(names[s.PathSize:])
		s.offset = offset
		if err := visit(s); err != nil {
			return start, err
		}
		if s.Action == saved {
			reader.Reset(io.NewSectionReader(file, end, info.Size()-end))
		}
		start = end
	}
}
