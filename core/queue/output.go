package queue

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/cli2mcp/cli2mcp/core/internal/spool"
)

// outputRecord is written after the data that it names.
type outputRecord struct {
	Version int         `json:"version"`
	User    string      `json:"user,omitempty"`
	Sizes   spool.Sizes `json:"sizes"`
	Data    *blob       `json:"data"`
}

// maxStall is how long a call's result waits for NATS to take the next chunk of its output.
const maxStall = 250 * time.Millisecond

// SaveOutput implements spool.Shared. It waits while NATS keeps up, so that any replica knows the id which
// the client is about to get. Otherwise the saving goes on without the call.
func (s *Store) SaveOutput(user, id string, sizes spool.Sizes, data io.Reader) {
	patience, giveUp := context.WithCancel(context.Background())
	stall := time.AfterFunc(maxStall, giveUp)
	save := func() {
		defer giveUp()
		defer stall.Stop()
		s.saveOutput(user, id, sizes, io.TeeReader(data, postponer{stall}))
	}
	started := s.startInBackground(save)
	if !started {
		save()
	}
	<-patience.Done()
}

// postponer starts its timer anew at each write.
type postponer struct{ stall *time.Timer }

func (p postponer) Write(data []byte) (int, error) {
	p.stall.Reset(maxStall)
	return len(data), nil
}

func (s *Store) saveOutput(user, id string, sizes spool.Sizes, data io.Reader) {
	stored, err := s.link.putBlob(outputs, "data."+id, data, sizes[0].Kept+sizes[1].Kept)
	if err == nil {
		encoded, _ := json.Marshal(outputRecord{version, user, sizes, stored})
		_, err = s.link.put(outputs, "record."+id, encoded)
	}
	if err != nil {
		s.config.Log.Warn("an output is kept only on this replica", "cause", err)
	}
}

// OpenOutput implements spool.Shared.
func (s *Store) OpenOutput(user, id string) (spool.Sizes, io.Reader, error) {
	var r outputRecord
	message, err := s.link.last(outputs, "record."+id)
	if err == nil {
		err = json.Unmarshal(message.Data, &r)
	}
	switch {
	case errors.Is(err, errMissing) || err == nil && r.User != user:
		return r.Sizes, nil, spool.ErrUnknown
	case err != nil:
		return r.Sizes, nil, err
	case r.Version != version || r.Data == nil:
		return r.Sizes, nil, otherVersion(r.Version)
	}
	data := s.link.openBlob(outputs, "data."+id, r.Data)
	if _, err := data.ReadAt(make([]byte, 1), 0); errors.Is(err, errMissing) { // the start is the first to be dropped
		return r.Sizes, nil, spool.ErrUnknown
	}
	return r.Sizes, data, nil
}
