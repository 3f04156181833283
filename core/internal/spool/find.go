package spool

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Shared keeps outputs where every replica can read them.
type Shared interface {
	// SaveOutput reads stdout and then stderr from data. If it fails, the output is only on this replica.
	SaveOutput(user, id string, sizes Sizes, data io.Reader)
	// OpenOutput returns what was saved, or ErrUnknown.
	OpenOutput(user, id string) (Sizes, io.Reader, error)
}

// ErrUnknown is for an output that was never kept, is another user's, or was dropped.
var ErrUnknown = errors.New("the oldest are dropped, so run the call again")

// Sizes has, for stdout and stderr, how many bytes were kept and how many the program wrote.
type Sizes [2]struct {
	Kept  int64 `json:"kept"`
	Total int64 `json:"total"`
}

func (o *Output) streams() [2]*Stream { return [2]*Stream{&o.Stdout, &o.Stderr} }

func (o *Output) share() {
	if o.spool.Shared == nil {
		return
	}
	var sizes Sizes
	for i, stream := range o.streams() {
		sizes[i].Kept = stream.kept
		sizes[i].Total = stream.Total
	}
	o.spool.Shared.SaveOutput(o.user, o.id, sizes, io.MultiReader(o.Stdout.Reader(), o.Stderr.Reader()))
}

// Find returns one of a user's kept outputs.
func (s *Spool) Find(user, id string) (*Output, error) {
	if found := s.findHere(user, id); found != nil {
		return found, nil
	}
	found, err := s.fetch(user, id)
	if errors.Is(err, ErrUnknown) {
		return nil, fmt.Errorf("no output has the id %.40q; %w", id, ErrUnknown)
	}
	return found, err
}

func (s *Spool) findHere(user, id string) *Output {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if i := slices.IndexFunc(s.kept, func(o *Output) bool { return o.id == id && o.user == user }); i >= 0 {
		return s.kept[i]
	}
	return nil
}

// fetch copies another replica's output to this spool, so that no call's input depends on the network.
func (s *Spool) fetch(user, id string) (*Output, error) {
	isID := len(id) == idLength && strings.Trim(id, "abcdefghijklmnopqrstuvwxyz234567") == ""
	if s.Shared == nil || !isID {
		return nil, ErrUnknown
	}
	sizes, data, err := s.Shared.OpenOutput(user, id)
	if err != nil {
		return nil, err
	}
	o := s.NewOutput(user)
	for i, stream := range o.streams() {
		if _, err := io.CopyN(stream, data, sizes[i].Kept); err != nil {
			o.abandon()
			return nil, err
		}
		stream.Total = sizes[i].Total
	}
	return o, o.keepAs(id)
}

func (o *Output) abandon() {
	s := o.spool
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.writing = slices.DeleteFunc(s.writing, func(other *Output) bool { return other == o })
	o.discard()
}
