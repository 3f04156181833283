// Package mask replaces the values of secret variables in what the server shows or records. It stops
// accidents: a call that holds a value can always print it in a form that is not known here.
package mask

import (
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Set holds the values that one server masks. It is safe for concurrent use. A nil Set masks nothing.
type Set struct {
	mutex sync.Mutex
	// names maps each value to the first variable that had it.
	names  map[string]string
	finder atomic.Pointer[Finder]
}

// Add takes the secrets among KEY=VALUE pairs. It returns the names of those that are too plain to mask.
func (s *Set) Add(pairs ...string) (tooPlain []string) {
	if s == nil {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.names == nil {
		s.names = map[string]string{}
	}
	known := len(s.names)
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		secret := secretIn(name, value)
		switch {
		case secret == "" || s.names[secret] != "":
		case isPlain(secret):
			tooPlain = append(tooPlain, name)
		default:
			s.names[secret] = name
		}
	}
	if len(s.names) > known {
		s.finder.Store(NewFinder(s.patterns()))
	}
	return tooPlain
}

func (s *Set) patterns() (all []Pattern) {
	for _, value := range slices.Sorted(maps.Keys(s.names)) {
		marker := "[masked:" + strings.Join(strings.FieldsFunc(s.names[value], isSeparator), "_") + "]"
		for _, spelling := range spellings(value) {
			all = append(all, Pattern{Text: spelling, Marker: marker})
		}
	}
	return all
}

func (s *Set) current() *Finder {
	if s == nil {
		return nil
	}
	return s.finder.Load()
}

// Withhold returns KEY=VALUE pairs without the secrets, be they too plain to mask. Another variable that
// holds a secret stays, masked.
func (s *Set) Withhold(pairs []string) (kept []string) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if secretIn(name, value) == "" {
			kept = append(kept, name+"="+s.String(value))
		}
	}
	return kept
}

// String masks a whole text.
func (s *Set) String(text string) string {
	f := s.current()
	if f == nil {
		return text
	}
	masked, _ := f.Replace([]byte(text), true)
	return string(masked)
}

// Strings masks each of a list of texts, and leaves that list as it was.
func (s *Set) Strings(texts []string) []string {
	if s.current() == nil {
		return texts
	}
	masked := slices.Clone(texts)
	for i, text := range texts {
		masked[i] = s.String(text)
	}
	return masked
}

// Stream masks a stream, wherever its writes are split. It holds back only an end that may be the
// start of a value, until the next write or flush.
func (s *Set) Stream(to io.Writer) (masked io.Writer, flush func()) {
	f := s.current()
	if f == nil {
		return to, func() {}
	}
	w := &stream{finder: f, to: to}
	return w, w.flush
}

type stream struct {
	finder *Finder
	to     io.Writer
	held   []byte
}

func (s *stream) Write(data []byte) (int, error) {
	size := len(data)
	if len(s.held) > 0 {
		s.held = append(s.held, data...)
		data = s.held
	}
	masked, rest := s.finder.Replace(data, false)
	var err error
	if len(masked) > 0 {
		_, err = s.to.Write(masked)
	}
	s.held = append(s.held[:0], rest...)
	return size, err
}

func (s *stream) flush() {
	if masked, _ := s.finder.Replace(s.held, true); len(masked) > 0 {
		_, _ = s.to.Write(masked)
	}
	s.held = nil
}

// Messages masks each write as a whole text, with the values that the Set has by then. It suits a log.
func (s *Set) Messages(to io.Writer) io.Writer { return messages{s, to} }

type messages struct {
	set *Set
	to  io.Writer
}

func (m messages) Write(data []byte) (int, error) {
	_, err := io.WriteString(m.to, m.set.String(string(data)))
	return len(data), err
}
