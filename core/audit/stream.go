package audit

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

// How long a write waits for a reader that kept up until now, and for one that has already stalled.
const (
	patience        = 2 * time.Second
	stalledPatience = 20 * time.Millisecond
)

// stream is a pipe or a device. It stays open, since a reader would take a close for the end.
type stream struct {
	target
	out     *os.File
	stalled bool
	// torn is set while the last line lacks its end.
	torn bool
}

func (s *stream) connect() error {
	out, err := s.open(appendOnly)
	if errors.Is(err, syscall.ENXIO) {
		return fmt.Errorf("%s is a pipe that nothing reads, or a socket", s.path)
	}
	if err != nil {
		return err
	}
	if _, err := out.Write(nil); err != nil { // a full device refuses even nothing
		out.Close()
		return err
	}
	s.out = out
	return nil
}

// append cannot set room aside. A line that stalls midway counts as not written, so it ends up as a
// torn line, which is closed before the next.
func (s *stream) append(line []byte, _ int64) error {
	if s.out == nil {
		if err := s.connect(); err != nil {
			return err
		}
	}
	if s.torn {
		if _, err := s.write([]byte("\n")); err != nil {
			return err
		}
		s.torn = false
	}
	written, err := s.write(line)
	s.torn = written > 0 && written < len(line)
	if written == len(line)-1 {
		return nil // only the newline is missing
	}
	return err
}

func (s *stream) write(data []byte) (int, error) {
	wait := patience
	if s.stalled {
		wait = stalledPatience
	}
	_ = s.out.SetWriteDeadline(time.Now().Add(wait)) // what has no deadlines does not wait
	written, err := s.out.Write(data)
	if s.stalled && written > 0 && errors.Is(err, os.ErrDeadlineExceeded) {
		s.stalled = false // the reader is back, and gets its full time
		more, err := s.write(data[written:])
		return written + more, err
	}
	s.stalled = errors.Is(err, os.ErrDeadlineExceeded)
	if s.stalled {
		return written, fmt.Errorf("the reader of %s has stopped reading", s.path)
	}
	if err != nil {
		s.out.Close()
		s.out = nil
	}
	return written, err
}
